// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "util/cli.h"
#include "util/table.h"

struct table_entry {
	struct table_entry *next;
	uint32_t hash;
	uint32_t key_size;
	uint32_t value_words;
	uint64_t data[];	/* the value, then the key */
};

static const struct table_entry *entry_of(const void *value)
{
	return value - offsetof(struct table_entry, data);
}

const void *table_key(const void *value)
{
	return entry_of(value)->data + entry_of(value)->value_words;
}

size_t table_key_size(const void *value)
{
	return entry_of(value)->key_size;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 32;
}

static uint32_t hash_bytes(const unsigned char *key, size_t size)
{
	uint64_t hash = size, word;

	for (; size >= sizeof(word); size -= sizeof(word), key += sizeof(word)) {
		memcpy(&word, key, sizeof(word));
		hash = mix(hash, word);
	}
	for (word = 0; size; size--)
		word = word << 8 | *key++;
	return mix(mix(hash, word), 0);
}

void *table_find(const struct table *table, const void *key, size_t key_size)
{
	uint32_t hash = hash_bytes(key, key_size);
	struct table_entry *entry;

	if (!table->nr)
		return NULL;
	for (entry = table->buckets[hash & (table->capacity - 1)]; entry; entry = entry->next) {
		if (entry->hash == hash && entry->key_size == key_size &&
		    !memcmp(table_key(entry->data), key, key_size))
			return entry->data;
	}
	return NULL;
}

static void link_entry(struct table *table, struct table_entry *entry)
{
	struct table_entry **bucket = &table->buckets[entry->hash & (table->capacity - 1)];

	entry->next = *bucket;
	*bucket = entry;
}

static void grow(struct table *table)
{
	table->capacity = table->capacity * 2 ?: 8;
	table->values = xreallocarray(table->values, table->capacity, sizeof(*table->values));
	free(table->buckets);
	table->buckets = xcalloc(table->capacity, sizeof(*table->buckets));
	for (size_t i = 0; i < table->nr; i++)
		link_entry(table, (struct table_entry *)entry_of(table->values[i]));
}

void *table_get(struct table *table, const void *key, size_t key_size, size_t value_size)
{
	size_t words = (value_size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
	void *value = table_find(table, key, key_size);
	struct table_entry *entry;

	if (value)
		return value;
	if (table->nr == table->capacity)
		grow(table);

	entry = xcalloc(1, sizeof(*entry) + words * sizeof(uint64_t) + key_size);
	entry->hash = hash_bytes(key, key_size);
	entry->key_size = key_size;
	entry->value_words = words;
	memcpy(entry->data + words, key, key_size);
	link_entry(table, entry);
	table->values[table->nr++] = entry->data;
	return entry->data;
}

const char *table_intern(struct table *table, const char *string)
{
	return table_key(table_get(table, string, strlen(string) + 1, 0));
}

void table_free(struct table *table)
{
	for (size_t i = 0; i < table->nr; i++)
		free((void *)entry_of(table->values[i]));
	free(table->values);
	free(table->buckets);
	*table = (struct table){};
}

void *array_grow(void *array, size_t nr, size_t size)
{
	return nr & (nr - 1) ? array : xreallocarray(array, nr * 2 ?: 1, size);
}
