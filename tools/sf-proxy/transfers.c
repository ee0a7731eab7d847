#include "transfers.h"

#include "base/memory.h"

static void act(struct transfers *transfers, curl_socket_t fd, int readiness)
{
    int count;

    curl_multi_socket_action(transfers->multi, fd, readiness, &count);
    for (const CURLMsg *news; (news = curl_multi_info_read(transfers->multi, &count));) {
        char *owner = NULL;

        curl_easy_getinfo(news->easy_handle, CURLINFO_PRIVATE, &owner);
        if (news->msg == CURLMSG_DONE)
            transfers->on_done(owner, news->data.result);
    }
}

static void on_ready(evutil_socket_t fd, short what, void *transfers)
{
    act(transfers, what & EV_TIMEOUT ? CURL_SOCKET_TIMEOUT : fd,
        (what & EV_READ ? CURL_CSELECT_IN : 0) | (what & EV_WRITE ? CURL_CSELECT_OUT : 0));
}

static int watch_socket(CURL *handle, curl_socket_t fd, int wanted, void *context, void *old)
{
    struct transfers *transfers = context;
    int what = (wanted & CURL_POLL_IN ? EV_READ : 0) | (wanted & CURL_POLL_OUT ? EV_WRITE : 0);
    struct event *watch = NULL;

    (void)handle;
    if (old)
        event_free(old);
    if (wanted != CURL_POLL_REMOVE) {
        watch = event_new(transfers->events, fd, (short)(what | EV_PERSIST), on_ready, transfers);
        if (!watch)
            sf_memory_exhausted();
        event_add(watch, NULL);
    }
    curl_multi_assign(transfers->multi, fd, watch);
    return 0;
}

static int set_timer(CURLM *multi, long millis, void *context)
{
    struct transfers *transfers = context;

    (void)multi;
    if (millis < 0)
        return evtimer_del(transfers->timer);
    return evtimer_add(transfers->timer, (&(struct timeval){millis / 1000, millis % 1000 * 1000}));
}

static void begin(struct transfers *transfers)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    transfers->multi = curl_multi_init();
    transfers->timer = evtimer_new(transfers->events, on_ready, transfers);
    if (!transfers->multi || !transfers->timer)
        sf_memory_exhausted();
    curl_multi_setopt(transfers->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(transfers->multi, CURLMOPT_SOCKETDATA, transfers);
    curl_multi_setopt(transfers->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(transfers->multi, CURLMOPT_TIMERDATA, transfers);
}

/* The agent no longer makes the connection, so the authorities that it was given must count here.
 */
static void trust_users_authorities(CURL *handle)
{
    static const char *const variables[] = {"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE",
                                            "NODE_EXTRA_CA_CERTS"};

    for (size_t i = 0; i < SF_COUNT(variables); i++) {
        const char *path = getenv(variables[i]);

        if (path && *path) {
            curl_easy_setopt(handle, CURLOPT_CAINFO, path);
            return;
        }
    }
}

CURL *transfers_new(struct transfers *transfers, void *owner)
{
    if (!transfers->multi)
        begin(transfers);

    CURL *handle = curl_easy_init();
    if (!handle)
        sf_memory_exhausted();
    curl_easy_setopt(handle, CURLOPT_PRIVATE, owner);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, "identity");
    trust_users_authorities(handle);
    return handle;
}

void transfers_start(struct transfers *transfers, CURL *handle)
{
    if (curl_multi_add_handle(transfers->multi, handle) != CURLM_OK)
        sf_memory_exhausted();
}

void transfers_end(struct transfers *transfers, CURL *handle)
{
    curl_multi_remove_handle(transfers->multi, handle);
    curl_easy_cleanup(handle);
}

void transfers_release(struct transfers *transfers)
{
    if (!transfers->multi)
        return;
    curl_multi_cleanup(transfers->multi);
    event_free(transfers->timer);
    curl_global_cleanup();
}
