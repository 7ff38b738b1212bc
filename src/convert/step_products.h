// The products of one STEP file: their bodies, and how they are placed in each other.
#pragma once
#include "convert/step_text.h"
#include "geometry/rigid.h"

// From the most wanted. A product keeps only the best kind that it has.
typedef enum { BODY_SOLID, BODY_MESH_SOLID, BODY_SHELL, BODY_MESH_SHELL, BODY_NONE } BodyKind;

typedef struct {
    BodyKind kind;
    int item, context; // entities
    Rigid placement;   // in the product's frame
} StepBody;

typedef struct {
    char *name; // may be empty
    int product;
    Rigid placement;
} StepUse;

typedef struct {
    char *name;
    int definition;
    ARRAY(StepBody) bodies;
    ARRAY(StepUse) uses; // of other products, within this one
    char *file;          // where its geometry is kept, if not here; else NULL
    bool is_used;
    bool has_stray_faces; // left out, since it has solids
} StepProduct;

typedef struct {
    ARRAY(StepProduct) products;
    int loose_solids; // that belong to no product
} StepProducts;

// `found` starts from {0}, and is to be freed after a failure too.
MUST_USE bool step_products(const StepText *text, StepProducts *found, Error *err);
void step_products_free(StepProducts *found);
