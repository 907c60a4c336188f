// SPDX-License-Identifier: GPL-2.0
/*
 * The program of ../tutorial.md: a data logger. It reads a sensor, smooths the
 * readings, and writes them to a file in frames that each end with a CRC.
 */
#include <err.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define FRAMES		4000
#define READINGS	250	/* in each frame */
#define CRC_POLYNOMIAL	0xedb88320

struct frame {
	uint16_t readings[READINGS];
	uint32_t crc;
};

/* Noise stands in for a 12-bit converter. */
uint16_t read_sensor(void)
{
	static uint32_t noise;

	noise = noise * 1664525 + 1013904223;
	return noise >> 20;
}

/* The mean of the last 16 readings. */
uint16_t smooth(uint16_t reading)
{
	static uint16_t recent[16];
	static uint32_t sum, oldest;

	sum += reading - recent[oldest];
	recent[oldest] = reading;
	oldest = (oldest + 1) % 16;
	return sum / 16;
}

#ifndef CRC_BY_TABLE
uint32_t crc32(const uint8_t *bytes, size_t size)
{
	uint32_t crc = ~0;

	while (size--) {
		crc ^= *bytes++;
		for (int bit = 0; bit < 8; bit++)
			crc = (crc >> 1) ^ (crc & 1 ? CRC_POLYNOMIAL : 0);
	}
	return ~crc;
}
#else
void fill_crc_table(uint32_t table[256])
{
	for (int byte = 0; byte < 256; byte++) {
		uint32_t crc = byte;

		for (int bit = 0; bit < 8; bit++)
			crc = (crc >> 1) ^ (crc & 1 ? CRC_POLYNOMIAL : 0);
		table[byte] = crc;
	}
}

uint32_t crc32(const uint8_t *bytes, size_t size)
{
	static uint32_t table[256];
	uint32_t crc = ~0;

	if (!table[1])
		fill_crc_table(table);
	while (size--)
		crc = (crc >> 8) ^ table[(crc ^ *bytes++) & 0xff];
	return ~crc;
}
#endif

void fill_frame(struct frame *frame)
{
	for (int i = 0; i < READINGS; i++)
		frame->readings[i] = smooth(read_sensor());
}

void write_frame(struct frame *frame, FILE *file)
{
	frame->crc = crc32((const uint8_t *)frame->readings, sizeof(frame->readings));
	if (fwrite(frame, sizeof(*frame), 1, file) != 1)
		err(1, "cannot write a frame");
}

int main(int argc, char **argv)
{
	struct frame frame;
	FILE *file;

	if (argc != 2)
		errx(2, "give the name of the file to write");
	file = fopen(argv[1], "w");
	if (!file)
		err(1, "%s", argv[1]);

	for (int i = 0; i < FRAMES; i++) {
		fill_frame(&frame);
		write_frame(&frame, file);
	}
	if (fclose(file))
		err(1, "%s", argv[1]);
	return 0;
}
