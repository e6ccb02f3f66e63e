/* The boxes above the view: the fleet's state, its power, its temperatures, and what is wrong. */
#pragma once

#include "ui/console/app.h"

void summary_draw(App *app, const FrameLayout *frame);
/* What is wrong with an asset, in a few words; nothing when nothing is. */
void summary_draw_trouble(Pen *pen, const LiveAsset *asset);
bool summary_has_trouble(const LiveAsset *asset);
