// How a pick clashes with what the views show, and with other picks. Any thread may ask.
#pragma once
#include "locate/view_scene.h"

// The share of so many of its spots that would show where something else does, over all the views. It may stop once
// that is over `limit`.
double pick_spill(const ViewScene *scene, const Pick *pick, int colour, int spots, double limit);
// From 0 to 1: how much of it lies how deep within the other, or within the trusted picks other than `self`.
double pick_intrusion_into(const ViewScene *scene, const Pick *pick, const Pick *other, int spots);
double pick_intrusion(const ViewScene *scene, const Pick *pick, int self, int spots);
