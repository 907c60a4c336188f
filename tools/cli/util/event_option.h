/* SPDX-License-Identifier: GPL-2.0 */
/* The option that names the events to measure. */
#ifndef MINIPMU_EVENT_OPTION_H
#define MINIPMU_EVENT_OPTION_H

/* Adds to a struct minipmu_event_list. */
void option_events(void *list, const char *text);

#define EVENT_OPTION(list, help, choices) { "-e, --event LIST", help, option_events, list, choices }

#endif
