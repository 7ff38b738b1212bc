// Guesses at the parts that no view shows. One must fit a hole or a shaft, run into nothing, and stay out of sight.
#pragma once
#include "locate/view_scene.h"

// Adds picks for parts that fit free holes and shafts, and would show in no view.
MUST_USE bool view_guess_hidden(ViewScene *scene, Library *library, Error *err);
