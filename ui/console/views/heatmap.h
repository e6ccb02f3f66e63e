/* How one line of a rack looks, coloured and shaped by the chosen metric. */
#pragma once

#include "ui/console/view.h"
#include "ui/console/views/elevation.h"

/* The cursor of a line is on one of its slots, or on the line itself. */
#define WHOLE_SHELF (-1)
#define NOT_ON_SHELF (-2)

typedef enum {
    METRIC_HEAT,
    METRIC_POWER,
    METRIC_HEALTH,
    METRIC_COUNT
} Metric;

typedef struct {
    const View *view; /* for its fleet and its filter */
    Metric metric;
    int name_width; /* of the longest server name in the rack, so that its bars line up */
} Heatmap;

const char *metric_name(Metric metric);
/* Whether the view's filter keeps the asset. Call filter_begin first. */
bool heatmap_keeps(const View *view, const LiveAsset *asset);
void heatmap_draw_shelf(const Heatmap *map, Pen pen, const Shelf *shelf, int cursor);
/* The slot, or WHOLE_SHELF, that is drawn at that column of a line of that width. */
int heatmap_slot_at(const Shelf *shelf, int width, int column);
void heatmap_draw_legend(const Heatmap *map, Pen pen);
