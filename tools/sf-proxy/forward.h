/* Making a request for real, and passing on what comes back. */
#ifndef SF_PROXY_FORWARD_H
#define SF_PROXY_FORWARD_H

#include "proxy.h"

/* Takes over the exchange. `query` may be NULL. */
void forward_start(struct exchange *exchange, const char *query);

/* For the proxy's transfers to call. */
void forward_on_done(void *context, CURLcode result);

/* Record as failed whatever is still on its way. */
void forward_cut_all(struct proxy *proxy);

#endif
