#pragma once

#include "src/model/backend.h"

extern const Backend redfish_backend;
