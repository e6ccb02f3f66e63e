/* The hardware on offer. Apart from the RECS|Box and its form factors, every maker, model and
 * figure is invented. */
#pragma once

#include <stdbool.h>

typedef enum {
    CHIP_CPU,
    CHIP_GPU,
    CHIP_FPGA,
} ChipKind;

typedef struct {
    ChipKind kind;
    const char *maker, *model;
    bool is_arm;
    int cores, mhz;
    double idle_w, max_w;
} ChipSpec;

typedef struct {
    const char *maker, *model;
    const char *form_factor; /* of a microserver */
    const ChipSpec *cpu, *accelerator;
    int cpus, accelerators;
    int dimms, dimm_gib;
    int drives, drive_gb;
    double board_w; /* memory, drives and the rest, at full load */
} HostSpec;

typedef struct {
    const char *maker, *model;
    int height_u;
    int fans, fan_max_rpm;
    double fan_max_w;
    int supplies;
    double supply_w;
    double standby_w;
} EnclosureSpec;

typedef struct {
    EnclosureSpec enclosure;
    HostSpec host;
    const char *tag;
} ServerSpec;

typedef struct {
    const char *type, *name;
    int slots;
    bool has_expansion_card;
    HostSpec host;
} CarrierSpec;

extern const ServerSpec catalog_compute_1u, catalog_arm_1u, catalog_memory_2u, catalog_storage_2u,
    catalog_gpu_4u;
extern const CarrierSpec catalog_x86_carrier, catalog_arm_carrier, catalog_gpu_carrier,
    catalog_fpga_carrier;
extern const EnclosureSpec catalog_recs_box, catalog_pdu;

/* As Redfish spells a ProcessorType. */
const char *chip_kind_name(ChipKind kind);
