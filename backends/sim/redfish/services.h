/* The kinds of device. */
#pragma once

#include "backends/sim/bmc.h"

Bmc *server_new(const char *name, const ServerSpec *spec, SensorModel model,
                const SimOptions *options);
Bmc *recs_new(const char *name, const SimOptions *options);
/* Fills the next free slot with a carrier, and that with microservers. */
void recs_add_carrier(Bmc *bmc, const CarrierSpec *spec);
/* It meters the BMCs that the caller adds to its `feeds`. */
Bmc *pdu_new(const char *name, const SimOptions *options);
Bmc *replay_new(const char *name, const char *path, const SimOptions *options, GError **error);
