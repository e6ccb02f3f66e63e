#include "ui/console/live/load.h"

struct Load {
    LoadSetup setup;
    Mailbox *mailbox;
    GPtrArray *running;
    GThread *thread;
    GPtrArray *items;
    GError *error;
    bool is_abandoned;
};

static void finish(void *data)
{
    Load *load = data;

    load_join(load);
    g_ptr_array_remove_fast(load->running, load);
    if (!load->is_abandoned)
        load->setup.done(g_steal_pointer(&load->items), load->error, load->setup.data);
    g_clear_pointer(&load->items, g_ptr_array_unref);
    g_clear_error(&load->error);
    if (load->setup.free_query)
        load->setup.free_query(load->setup.query);
    g_free(load);
}

static void *run(void *data)
{
    Load *load = data;

    load->items = load->setup.read(load->setup.query, &load->error);
    mailbox_post(load->mailbox, finish, load);
    return NULL;
}

Load *load_start(const LoadSetup *setup, Mailbox *mailbox, GPtrArray *running)
{
    Load *load = g_new(Load, 1);

    *load = (Load){*setup, mailbox, running};
    g_ptr_array_add(running, load);
    load->thread = g_thread_new("console-load", run, load);
    return load;
}

void load_abandon(Load *load)
{
    if (load)
        load->is_abandoned = true;
}

void load_join(Load *load)
{
    if (load->thread)
        g_thread_join(g_steal_pointer(&load->thread));
}
