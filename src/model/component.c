#include "src/model/component.h"

Component *component_new(const Asset *owner, const char *kind)
{
    Component *component = g_new0(Component, 1);

    component->owner = owner;
    component->kind = g_strdup(kind);
    return component;
}

void component_free(Component *component)
{
    if (!component)
        return;
    g_free(component->kind);
    g_free(component->uri);
    g_free(component->name);
    g_free(component->manufacturer);
    g_free(component->model);
    g_free(component->serial);
    g_free(component->part_number);
    g_free(component->firmware);
    g_free(component->summary);
    json_decref(component->details);
    g_free(component);
}

bool component_is_accelerator(const Component *component)
{
    static const char *const kinds[] = {"gpu", "fpga", "accelerator", NULL};

    return g_strv_contains(kinds, component->kind);
}
