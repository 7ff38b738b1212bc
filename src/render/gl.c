#include "render/gl.h"

#include "base/text.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

typedef void *(*FindFunction)(const char *name);

// OSMesa's header left Mesa with the library, so the little that is needed of it is stated here.
enum { OSMESA_PROFILE = 0x33, OSMESA_CORE = 0x34, OSMESA_MAJOR_VERSION = 0x36, OSMESA_MINOR_VERSION = 0x37 };

bool gl_hold(Gl *gl, bool held) {
    void *context = held ? gl->context : NULL;
    if (gl->display) {
        return ((PFNEGLMAKECURRENTPROC)gl->make_current)(gl->display, NULL, NULL, context);
    }
    GLboolean (*make_current)(void *, void *, GLenum, GLsizei, GLsizei) = gl->make_current;
    return make_current(context, held ? &gl->pixel : NULL, GL_UNSIGNED_BYTE, 1, 1);
}

static FindFunction open_osmesa(Gl *gl) {
    void *library = dlopen("libOSMesa.so.8", RTLD_LAZY);
    void *(*create)(const int *, void *) = library ? dlsym(library, "OSMesaCreateContextAttribs") : NULL;
    const int attributes[] = {OSMESA_PROFILE, OSMESA_CORE, OSMESA_MAJOR_VERSION, 3, OSMESA_MINOR_VERSION, 3, 0};
    gl->make_current = library ? dlsym(library, "OSMesaMakeCurrent") : NULL;
    gl->context = create && gl->make_current ? create(attributes, NULL) : NULL;
    return gl->context && gl_hold(gl, true) ? dlsym(library, "OSMesaGetProcAddress") : NULL;
}

// A GPU's pixels would differ from machine to machine. Once there are threads, the environment must not change.
__attribute__((constructor)) static void prefer_software(void) { setenv("LIBGL_ALWAYS_SOFTWARE", "1", 0); }

static FindFunction open_egl(Gl *gl) {
    void *library = dlopen("libEGL.so.1", RTLD_LAZY);
    FindFunction find = library ? dlsym(library, "eglGetProcAddress") : NULL;
    PFNEGLGETPLATFORMDISPLAYPROC get_display = find ? find("eglGetPlatformDisplay") : NULL;
    gl->display = get_display ? get_display(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL) : NULL;
    if (!gl->display || !((PFNEGLINITIALIZEPROC)find("eglInitialize"))(gl->display, NULL, NULL) ||
        !((PFNEGLBINDAPIPROC)find("eglBindAPI"))(EGL_OPENGL_API)) {
        return NULL;
    }
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    gl->make_current = find("eglMakeCurrent");
    gl->context = ((PFNEGLCREATECONTEXTPROC)find("eglCreateContext"))(gl->display, NULL, NULL, attributes);
    return gl->context && gl_hold(gl, true) ? find : NULL;
}

bool gl_open(Gl *gl, Error *err) {
    const char *only = getenv("OMNIJIG_GL");
    FindFunction find = string_equal(only, "egl") ? NULL : open_osmesa(gl);
    find = find || string_equal(only, "osmesa") ? find : open_egl(gl);
    if (!find) {
        return error_set(err, "cannot draw: neither OSMesa nor surfaceless EGL gave a context; install the package "
                              "libosmesa6, or libegl-mesa0 and libgl1-mesa-dri");
    }
#define LOAD(Type, name) gl->name = find("gl" #name);
    GL_FUNCTIONS(LOAD)
#undef LOAD
    return true;
}
