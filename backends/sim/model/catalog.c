#include "backends/sim/model/catalog.h"

/* kind, maker, model, is_arm, cores, MHz, idle and maximum watts */
static const ChipSpec x86_32 = {CHIP_CPU, "Corvid", "Corvid EP-6432", false, 32, 3400, 38, 205};
static const ChipSpec x86_64 = {CHIP_CPU, "Corvid", "Corvid EP-9464", false, 64, 3700, 55, 300};
static const ChipSpec x86_16 = {CHIP_CPU, "Corvid", "Corvid EP-4416", false, 16, 3000, 24, 125};
static const ChipSpec x86_8 = {CHIP_CPU, "Corvid", "Corvid D-1708", false, 8, 2800, 9, 55};
static const ChipSpec arm_96 = {CHIP_CPU, "Talus", "Talus A96", true, 96, 3000, 28, 190};
static const ChipSpec arm_6 = {CHIP_CPU, "Talus", "Talus M6", true, 6, 2000, 1.0, 6};
static const ChipSpec arm_4 = {CHIP_CPU, "Talus", "Talus M4", true, 4, 1600, 0.7, 4};
static const ChipSpec big_gpu = {CHIP_GPU, "Lumora", "Lumora L80", false, 128, 1900, 55, 400};
static const ChipSpec small_gpu = {CHIP_GPU, "Lumora", "Lumora E8", false, 8, 1100, 0.9, 9};
static const ChipSpec fpga = {CHIP_FPGA, "Gatewell", "Gatewell GX2800", false, 0, 600, 12, 60};

/* An enclosure: maker, model, height, fans, their RPM and watts, supplies, their watts, standby
 * watts. A host: maker, model, form factor, chips, their counts, DIMMs, drives, board watts. */
const ServerSpec catalog_compute_1u = {
    {"Norvane", "NV-110", 1, 6, 18000, 11, 2, 800, 9},
    {"Norvane", "NV-110", "", &x86_32, 0, 2, 0, 8, 32, 2, 960, 70},
    "compute",
};
const ServerSpec catalog_arm_1u = {
    {"Quillon", "Q1 Arm", 1, 5, 16000, 9, 2, 550, 7},
    {"Quillon", "Q1 Arm", "", &arm_96, 0, 1, 0, 8, 32, 1, 1920, 50},
    "compute",
};
const ServerSpec catalog_memory_2u = {
    {"Norvane", "NV-240", 2, 6, 13000, 15, 2, 1400, 11},
    {"Norvane", "NV-240", "", &x86_64, 0, 2, 0, 16, 64, 2, 3840, 120},
    "bigmem",
};
const ServerSpec catalog_storage_2u = {
    {"Ostrel", "Vault 212", 2, 4, 11000, 14, 2, 800, 10},
    {"Ostrel", "Vault 212", "", &x86_16, 0, 1, 0, 4, 32, 12, 15360, 170},
    "storage",
};
const ServerSpec catalog_gpu_4u = {
    {"Quillon", "Q4 Tensor", 4, 8, 14000, 28, 4, 1600, 18},
    {"Quillon", "Q4 Tensor", "", &x86_32, &big_gpu, 2, 4, 16, 32, 2, 3840, 160},
    "gpu",
};

const CarrierSpec catalog_x86_carrier = {
    .type = "COMExpress",
    .name = "High-performance x86 carrier",
    .slots = 3,
    .has_expansion_card = true,
    .host = {"Ostrel", "CX7 x86", "COM Express Type 7", &x86_8, 0, 1, 0, .board_w = 10},
};
const CarrierSpec catalog_fpga_carrier = {
    .type = "COMExpress",
    .name = "High-performance FPGA carrier",
    .slots = 3,
    .host = {"Gatewell", "CX6 FPGA", "COM Express Type 6", &arm_4, &fpga, 1, 1, .board_w = 8},
};
const CarrierSpec catalog_arm_carrier = {
    .type = "Apalis",
    .name = "Low-power ARM carrier",
    .slots = 16,
    .host = {"Talus", "LP6 ARM", "Apalis", &arm_6, 0, 1, 0, .board_w = 1.5},
};
const CarrierSpec catalog_gpu_carrier = {
    .type = "Jetson",
    .name = "Low-power GPU carrier",
    .slots = 16,
    .host = {"Lumora", "LP8 GPU", "Jetson", &arm_4, &small_gpu, 1, 1, .board_w = 2},
};

const EnclosureSpec catalog_recs_box = {"christmann", "RECS|Box", 3, 6, 9000, 12, 0, 0, 32};
const EnclosureSpec catalog_pdu = {"Ostrel", "PD-332", 1};

const char *chip_kind_name(ChipKind kind)
{
    static const char *const names[] = {"CPU", "GPU", "FPGA"};

    return names[kind];
}
