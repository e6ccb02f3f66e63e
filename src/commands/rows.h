/* The inventory as rows, for ls and show. */
#pragma once

#include "src/model/component.h"

/* Its name is under "node" or "chassis". */
json_t *asset_row(const Asset *asset);
json_t *component_row(const Component *component);
