#ifndef SF_BASE_VERSION_H
#define SF_BASE_VERSION_H

#define SF_VERSION "0.1.0"

#endif
