#include "render/canvas.h"

#include "render/gl.h"

#include <pthread.h>
#include <stddef.h>

enum {
    BATCH_CORNERS = 3 * 4096,       // Mesa fills one batch's pixels on its own threads while this one sets up the next
    FIRST_PICTURE_BYTES = 30 << 20, // for Mesa, and as much for the caller; faulting it in page by page is slow
    SIZE_STEP = 64,                 // of the framebuffer, so that pictures of nearly one size share it
};

typedef struct Canvas {
    Gl gl;
    GLuint buffers[2]; // colour and depth
    GLint mapping;     // the uniform that takes pixels to GL's frame
    int width, height;
    struct Canvas *next;
} Canvas;

// Contexts are kept for whichever thread draws next, so there are only as many as ever drew at once.
static struct {
    pthread_mutex_t lock;
    Canvas *idle;
} pool = {PTHREAD_MUTEX_INITIALIZER};

static struct {
    pthread_mutex_t lock;
    pthread_t thread;
    bool tried, running;
} warming = {PTHREAD_MUTEX_INITIALIZER};

static void add_shader(const Gl *gl, GLuint program, GLenum kind, const char *source) {
    GLuint shader = gl->CreateShader(kind);
    gl->ShaderSource(shader, 1, &source, NULL);
    gl->CompileShader(shader);
    gl->AttachShader(program, shader);
}

static void set_up(Canvas *canvas) {
    const Gl *gl = &canvas->gl;
    GLuint program = gl->CreateProgram();
    add_shader(gl, program, GL_VERTEX_SHADER,
               "#version 330\nlayout(location = 0) in vec3 position; layout(location = 1) in vec4 facet;"
               "uniform vec3 mapping[2]; flat out vec4 id;"
               "void main() { gl_Position = vec4((position - mapping[0]) * mapping[1], 1); id = facet; }");
    add_shader(gl, program, GL_FRAGMENT_SHADER,
               "#version 330\nflat in vec4 id; out vec4 pixel; void main() { pixel = id; }");
    gl->LinkProgram(program);
    gl->UseProgram(program);
    canvas->mapping = gl->GetUniformLocation(program, "mapping");
    GLuint name = 0;
    gl->GenFramebuffers(1, &name);
    gl->BindFramebuffer(GL_FRAMEBUFFER, name);
    gl->GenRenderbuffers(2, canvas->buffers);
    gl->GenVertexArrays(1, &name);
    gl->BindVertexArray(name);
    gl->GenBuffers(1, &name);
    gl->BindBuffer(GL_ARRAY_BUFFER, name);
    gl->VertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, sizeof(Corner), NULL);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): GL takes offsets as pointers
    gl->VertexAttribPointer(1, 4, GL_UNSIGNED_BYTE, GL_TRUE, sizeof(Corner), (void *)offsetof(Corner, facet));
    gl->EnableVertexAttribArray(0);
    gl->EnableVertexAttribArray(1);
    gl->Enable(GL_DEPTH_TEST);
}

static int stepped(int size) { return (size + SIZE_STEP - 1) / SIZE_STEP * SIZE_STEP; }

// A larger framebuffer serves until clearing it costs more than making another.
static void make_room(Canvas *canvas, int width, int height) {
    const Gl *gl = &canvas->gl;
    bool wasteful = canvas->width * canvas->height > 3 * width * height;
    if (canvas->width >= width && canvas->height >= height && !wasteful) {
        return;
    }
    canvas->width = wasteful ? width : most_of(width, canvas->width);
    canvas->height = wasteful ? height : most_of(height, canvas->height);
    for (int i = 0; i < 2; i++) {
        gl->BindRenderbuffer(GL_RENDERBUFFER, canvas->buffers[i]);
        gl->RenderbufferStorage(GL_RENDERBUFFER, i ? GL_DEPTH_COMPONENT32F : GL_RGBA8, canvas->width, canvas->height);
        gl->FramebufferRenderbuffer(GL_FRAMEBUFFER, i ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                                    canvas->buffers[i]);
    }
}

static GLenum draw(Canvas *canvas, const Corner *corners, int count, Box box, Rect area, uint32_t *ids) {
    const Gl *gl = &canvas->gl;
    // The viewport follows from the area alone, so that rounding never depends on what was drawn before.
    int width = stepped(rect_width(area));
    int height = stepped(rect_height(area));
    make_room(canvas, width, height);
    gl->Viewport(0, 0, width, height);
    gl->Clear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    const float mapping[2][3] = {
        {(float)(area.left + width / 2.0), (float)(area.top + height / 2.0), (float)box_centre(box).z},
        {2 / (float)width, 2 / (float)height, (float)(-1.9 / (box_size(box).z + 1 + 1e-5 * fabs(box.low.z)))}};
    gl->Uniform3fv(canvas->mapping, 2, mapping[0]);
    for (int first = 0; first < count; first += BATCH_CORNERS) {
        int batch = least_of(count - first, BATCH_CORNERS);
        gl->BufferData(GL_ARRAY_BUFFER, batch * (GLsizeiptr)sizeof(Corner), corners + first, GL_STREAM_DRAW);
        gl->DrawArrays(GL_TRIANGLES, 0, batch);
        gl->Flush();
    }
    gl->ReadPixels(0, 0, rect_width(area), rect_height(area), GL_RGBA, GL_UNSIGNED_BYTE, ids);
    return gl->GetError();
}

// Under the lock throughout, since Mesa's start is not safe on two threads at once. That includes a first triangle, at
// which it starts LLVM.
static Canvas *take_canvas(Error *err) {
    pthread_mutex_lock(&pool.lock);
    Canvas *canvas = pool.idle;
    if (canvas && gl_hold(&canvas->gl, true)) {
        pool.idle = canvas->next;
    } else if (gl_open(&(canvas = NEW(Canvas, 1))->gl, err)) {
        set_up(canvas);
        const Corner corners[] = {{{0, 0, 0}, 1}, {{2, 0, 0}, 1}, {{0, 2, 0}, 1}};
        draw(canvas, corners, 3, (Box){0}, (Rect){0, 0, 1, 1}, &(uint32_t){0});
    } else {
        free(canvas);
        canvas = NULL;
    }
    pthread_mutex_unlock(&pool.lock);
    return canvas;
}

static void give_back(Canvas *canvas) {
    pthread_mutex_lock(&pool.lock);
    gl_hold(&canvas->gl, false);
    canvas->next = pool.idle;
    pool.idle = canvas;
    pthread_mutex_unlock(&pool.lock);
}

static void *warm_up(void *unused) {
    memory_expect(FIRST_PICTURE_BYTES);
    Error unreported = {0};
    Canvas *canvas = take_canvas(&unreported);
    if (canvas) {
        give_back(canvas);
    }
    return NULL;
}

void canvas_await_warm_up(void) {
    pthread_mutex_lock(&warming.lock);
    if (warming.running) {
        pthread_join(warming.thread, NULL);
        warming.running = false;
    }
    warming.tried = true;
    pthread_mutex_unlock(&warming.lock);
}

void canvas_warm_up(void) {
    pthread_mutex_lock(&warming.lock);
    if (!warming.tried) {
        memory_expect(FIRST_PICTURE_BYTES);
        warming.tried = true;
        warming.running = pthread_create(&warming.thread, NULL, warm_up, NULL) == 0;
    }
    pthread_mutex_unlock(&warming.lock);
}

bool canvas_draw(const Corner *corners, int count, Box box, Rect area, uint32_t *ids, Error *err) {
    canvas_await_warm_up();
    Canvas *canvas = take_canvas(err);
    if (!canvas) {
        return false;
    }
    GLenum fault = draw(canvas, corners, count, box, area, ids);
    give_back(canvas);
    return fault == GL_NO_ERROR || error_set(err, "cannot draw: OpenGL reported the error 0x%x", fault);
}
