#include "ui/console/live/mailbox.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "src/base/error.h"

typedef struct {
    Delivery deliver;
    void *data;
} Letter;

struct Mailbox {
    GMutex lock;
    GArray *letters;
    int fd;
};

Mailbox *mailbox_new(GError **error)
{
    int fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

    if (fd < 0) {
        error_set(error, ERR_RESOURCES, "cannot make an eventfd: %s", g_strerror(errno));
        return NULL;
    }
    Mailbox *mailbox = g_new0(Mailbox, 1);
    g_mutex_init(&mailbox->lock);
    mailbox->letters = g_array_new(false, false, sizeof(Letter));
    mailbox->fd = fd;
    return mailbox;
}

void mailbox_free(Mailbox *mailbox)
{
    if (!mailbox)
        return;
    while (mailbox->letters->len)
        mailbox_deliver(mailbox);
    g_array_unref(mailbox->letters);
    g_mutex_clear(&mailbox->lock);
    close(mailbox->fd);
    g_free(mailbox);
}

void mailbox_post(Mailbox *mailbox, Delivery deliver, void *data)
{
    Letter letter = {deliver, data};

    g_mutex_lock(&mailbox->lock);
    if (mailbox->letters->len == 0)
        eventfd_write(mailbox->fd, 1);
    g_array_append_val(mailbox->letters, letter);
    g_mutex_unlock(&mailbox->lock);
}

int mailbox_fd(const Mailbox *mailbox)
{
    return mailbox->fd;
}

void mailbox_deliver(Mailbox *mailbox)
{
    eventfd_t count;

    g_mutex_lock(&mailbox->lock);
    eventfd_read(mailbox->fd, &count);
    g_autoptr(GArray) letters = mailbox->letters;
    mailbox->letters = g_array_new(false, false, sizeof(Letter));
    g_mutex_unlock(&mailbox->lock);

    for (guint i = 0; i < letters->len; i++) {
        Letter *letter = &g_array_index(letters, Letter, i);
        letter->deliver(letter->data);
    }
}
