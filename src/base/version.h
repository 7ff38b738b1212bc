#pragma once

#define OMNIJIG_VERSION "0.2.0"
