#pragma once

#include "ui/console/view.h"

/* A box with the state of an asset and as much as fits of what is known about it. */
void facts_draw(Canvas *canvas, Rect rect, LiveAsset *asset);
