/* What the page of an asset shares with the list of all sensors. An item is a LiveSensor. */
#pragma once

#include "ui/console/list.h"

/* The first is the target, which the page of one asset leaves out. */
extern const ListColumn *const sensor_columns[];

bool sensor_row_has_fault(const void *item);
/* Adds the sensors of an endpoint: those of one asset, or for NULL all. */
void sensors_add_rows(List *list, const LiveEndpoint *endpoint, const LiveAsset *owner);
void sensor_draw_graph(Canvas *canvas, Rect rect, const LiveSensor *sensor, const char *title);
/* Opens the page of a sensor's owner with the cursor on that sensor. */
void page_open_at(App *app, const LiveSensor *sensor);
