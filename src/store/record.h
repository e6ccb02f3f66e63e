/* Moves the model's structs to and from their tables, and compares them, by one list of fields. */
#pragma once

#include "src/store/query.h"

typedef struct Field Field;

/* Every table has a row id named "id" beside its fields. */
typedef struct {
    const char *table;
    size_t id_offset;
    const Field *fields;
} Record;

extern const Record endpoint_record, asset_record, component_record, sensor_record;

/* The ids that a row gives for the fields that are pointers. */
typedef struct {
    gint64 endpoint_id;
    gint64 asset_id;
} References;

/* `clause` is what follows "SELECT ... FROM table". */
Query record_select(Store *store, const Record *record, const char *clause, const Value *values);
References record_read(Query *query, const Record *record, void *object);
/* Inserts it and sets its id, or updates it when it has one. */
bool record_save(Store *store, const Record *record, void *object, GError **error);

/* Fills what `fresh` does not know from `stored`. */
void record_keep_known(const Record *record, void *fresh, const void *stored);
/* Whether they differ. Appends "serial: A -> B" for each difference that an operator cares for. */
bool record_compare(const Record *record, const void *stored, const void *fresh, GString *changes);
