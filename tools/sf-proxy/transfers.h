/* libcurl's transfers, driven by libevent's loop. libcurl is first touched by the first of them. */
#ifndef SF_PROXY_TRANSFERS_H
#define SF_PROXY_TRANSFERS_H

#include <curl/curl.h>
#include <event2/event.h>

/* Set the first two, and leave the rest zero. */
struct transfers {
    struct event_base *events;
    void (*on_done)(void *owner, CURLcode result);

    CURLM *multi;
    struct event *timer;
};

/* A handle that verifies TLS and follows no redirect. */
CURL *transfers_new(struct transfers *transfers, void *owner);
void transfers_start(struct transfers *transfers, CURL *handle);

/* End one, done or not, and free it. Not for use within libcurl's callbacks. */
void transfers_end(struct transfers *transfers, CURL *handle);

void transfers_release(struct transfers *transfers);

#endif
