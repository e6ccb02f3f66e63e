/* Where things go on a screen of a given size. Only arithmetic, so tests sweep every size. */
#pragma once

#include <stdbool.h>

#define LEAST_SCREEN_WIDTH 60
#define LEAST_SCREEN_HEIGHT 16

typedef struct {
    int x, y, w, h;
} Rect;

/* Each takes a strip off one side of *rect, no more than there is, and returns the strip. */
Rect rect_cut_top(Rect *rect, int rows);
Rect rect_cut_bottom(Rect *rect, int rows);
Rect rect_cut_left(Rect *rect, int columns);
Rect rect_cut_right(Rect *rect, int columns);
Rect rect_inset(Rect rect, int columns, int rows);
/* A rectangle of that size, or as much of it as fits, in the middle of another. */
Rect rect_centre(Rect outer, int w, int h);
bool rect_contains(Rect rect, int x, int y);
bool rect_is_empty(Rect rect);

/* A part for which there is no room is empty. */
typedef struct {
    Rect bar;
    Rect fleet, power, heat, attention;
    Rect body;
    Rect hints, status;
} FrameLayout;

bool layout_fits(int w, int h);
FrameLayout layout_frame(int w, int h, bool with_summary);

/* The page of one asset. On a narrow screen its two lists take turns in the same place. */
typedef struct {
    Rect facts, sensor_graph, power_graph, heat_graph, sensors, components;
} PageLayout;

PageLayout layout_page(Rect body);

typedef struct {
    int least;    /* it is left out rather than made narrower */
    int wanted;   /* what its text needs */
    int stretch;  /* how much of any spare room it can use beyond that */
    int priority; /* 0 stays longest */
    int x, w;     /* the result; w is 0 when it was left out */
} ColumnSpan;

void layout_columns(ColumnSpan *spans, int count, int width);

/* A cursor in a sequence, and the first of the `page` items on the screen. */
typedef struct {
    int cursor, top, page;
} Scroll;

/* Brings the cursor within the sequence, and the page to the cursor. */
void scroll_settle(Scroll *scroll, int count);
