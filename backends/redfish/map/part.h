/* Describes one resource as a component. */
#pragma once

#include "src/model/component.h"

/* "gpu", "fpga" or "accelerator" for a Processor that is one, else NULL. */
const char *part_accelerator_kind(json_t *processor);
/* The component kind of a Processor; NULL for a core or thread of one. */
const char *part_processor_kind(json_t *processor);
/* "gpu" or "fpga" for a PCIeDevice whose name gives it away, else "pcie". */
const char *part_device_kind(json_t *device);
/* "x86", "arm", ... or NULL. */
char *part_architecture(json_t *processor);

/* False for an empty socket, slot or bay. */
bool part_is_fitted(const char *kind, json_t *body);
/* Fills in all but the URI; the name may be NULL. */
Component *part_describe(const Asset *owner, const char *kind, json_t *body);
