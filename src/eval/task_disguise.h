// What keeps a task's meshes from telling where their parts go.
#pragma once
#include "assembly/part.h"
#include "base/random.h"

// From the part's frame to one that follows from its shape alone, since a part that was stored in place would keep its
// tilt; then one of the 24 axis-aligned turns, and centred.
Rigid task_disguise(Part *part, Random *random);

// Welded, and with faces and corners in a random order, which would otherwise tell the components or the first frame
// apart. So would the last digits, which are rounded away. Takes over the mesh.
Mesh task_shuffle_mesh(Mesh mesh, Random *random);
