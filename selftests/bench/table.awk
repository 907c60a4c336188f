# SPDX-License-Identifier: GPL-2.0
# awk -v bounds=BOARD -f table.awk FIGURES rows: print the rows that have a figure. With bounds,
# fail if one is past its bound on that board, or has a bound and no figure.

function shown(value)
{
	return sprintf(value < 10 && value != int(value) ? "%.2f" : "%.0f", value)
}

BEGIN { printf "%-58s %9s %9s %6s\n", "", "minipmu", "beside", "ratio" }

FILENAME != "rows" { figure[$1 "/" $2] = $3; next }
/^#|^$/ { next }
$1 == "figure" { for (i = 3; i <= NF; i++) if ($i == bounds) column = i; first_word = NF; next }

{
	bound = column ? $column : "-"
	title = $first_word
	for (i = first_word + 1; i <= NF; i++)
		title = title " " $i

	if (!($1 in figure) || (bound != "-" && $2 != "-" && !($2 in figure))) {
		if (bound != "-")
			printf "%-58s was not measured\n", title
		failed += bound != "-"
		next
	}
	judged = figure[$1]
	printf "%-58s %9s", title, shown(judged)
	if ($2 in figure && figure[$2]) {
		judged /= figure[$2]
		printf " %9s %6.2f", shown(figure[$2]), judged
	}
	if (bound != "-" && judged > bound + 0) {
		printf "  PAST ITS BOUND of %s", bound
		failed++
	}
	print ""
}

END { exit failed > 0 }
