/** @typedef {Record<string, number | number[] | DOMMatrix>} Uniforms */

/** Keeps what is costly to make for as long as each picture uses it.
 * @template T */
class Store {
  /** @type {Map<string, T>} */
  #items = new Map();
  /** @type {Set<string>} */
  #used = new Set();

  /** @param {string} key @param {() => T} make */
  get(key, make) {
    const item = this.#items.get(key) ?? make();
    this.#items.set(key, item);
    this.#used.add(key);
    return item;
  }

  /** Drops what has not been asked for since the last sweep.
   * @param {(item: T) => void} [free] */
  sweep(free) {
    for (const [key, item] of this.#items) {
      if (!this.#used.has(key) && this.#items.delete(key)) free?.(item);
    }
    this.#used.clear();
  }
}

/** Draws faces and marks with WebGL 2. It is of no use once its context is lost. */
class Painter {
  /** @type {Store<{count: number, bind: () => void, free: () => void}>} */
  uploads = new Store();
  /** The canvas's, in CSS pixels. */
  size = [0, 0];
  /** @type {WebGLProgram | null} */
  program = null;
  isSurveying = false;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.programs = {
      faces: this.link(FACE_VERTEX_SHADER, FACE_FRAGMENT_SHADER),
      survey: this.link(FACE_VERTEX_SHADER, SURVEY_FRAGMENT_SHADER),
      marks: this.link(MARK_VERTEX_SHADER, MARK_FRAGMENT_SHADER),
    };
    gl.useProgram(this.programs.marks);
    gl.uniform1i(gl.getUniformLocation(this.programs.marks, "survey"), 1);
    // The survey's texture stays in unit 1, and segments take turns in unit 0.
    gl.activeTexture(gl.TEXTURE1);
    this.survey = { target: gl.createFramebuffer(), texture: this.texture(), depths: gl.createRenderbuffer(), size: "" };
    gl.activeTexture(gl.TEXTURE0);
    gl.enable(gl.DEPTH_TEST);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  /** @param {string[]} sources */
  link(...sources) {
    const { gl } = this;
    const program = gl.createProgram();
    sources.forEach((source, stage) => {
      const shader = gl.createShader(stage ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER);
      if (!shader) return;
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    });
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS) && !gl.isContextLost()) throw new Error(`${gl.getProgramInfoLog(program)}`);
    return program;
  }

  /** A new texture of plain numbers, bound. */
  texture() {
    const { gl } = this;
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER].forEach((filter) => gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST));
    return texture;
  }

  /** @param {number} width @param {number} height */
  resize(width, height) {
    const { canvas } = this.gl;
    this.size = [width, height];
    const [across, down] = this.size.map((n) => Math.round(n * devicePixelRatio));
    if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
  }

  /** Faces now go to the survey, which has a texel for each CSS pixel, from the top left. */
  startSurvey() {
    const { gl, survey } = this;
    const [width, height] = this.size;
    this.start("survey", survey.target, width, height);
    if (survey.size !== `${this.size}`) {
      survey.size = `${this.size}`;
      gl.activeTexture(gl.TEXTURE1);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32UI, width, height, 0, gl.RGBA_INTEGER, gl.UNSIGNED_INT, null);
      gl.activeTexture(gl.TEXTURE0);
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, survey.texture, 0);
      gl.bindRenderbuffer(gl.RENDERBUFFER, survey.depths);
      gl.renderbufferStorage(gl.RENDERBUFFER, gl.DEPTH_COMPONENT24, width, height);
      gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.RENDERBUFFER, survey.depths);
    }
    gl.clearBufferuiv(gl.COLOR, 0, [0, 0, 0, 0]);
    gl.clear(gl.DEPTH_BUFFER_BIT);
  }

  startFaces() {
    const { gl } = this;
    this.start("faces", null, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
  }

  /** What is drawn next goes over all that has been. */
  forgetDepths() {
    this.gl.clear(this.gl.DEPTH_BUFFER_BIT);
  }

  /** Marks go over the faces, and need their survey. */
  startMarks() {
    const { gl } = this;
    this.start("marks", null, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.enable(gl.BLEND);
    gl.clear(gl.DEPTH_BUFFER_BIT);
  }

  /** @param {"survey" | "faces" | "marks"} pass @param {WebGLFramebuffer | null} target @param {number} width @param {number} height */
  start(pass, target, width, height) {
    const { gl } = this;
    [this.program, this.isSurveying] = [this.programs[pass], pass === "survey"];
    gl.useProgram(this.program);
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    gl.viewport(0, 0, width, height);
    gl.disable(gl.SCISSOR_TEST);
    gl.disable(gl.BLEND);
  }

  /** Confines drawing to a panel.
   * @param {Box} box @param {number} radius The scene's, in pixels. */
  enter(box, radius) {
    const { gl, isSurveying } = this;
    const [width, height] = this.size;
    const [scale, flip] = isSurveying ? [1, 1] : [gl.drawingBufferWidth / width, -1];
    const [x, y, across, down] = [box.x, isSurveying ? box.y : height - box.y - box.height, box.width, box.height].map((n) => Math.round(n * scale));
    gl.enable(gl.SCISSOR_TEST);
    gl.scissor(x, y, across, down);
    const toClip = new DOMMatrix().translate(-1, -flip).scale(2 / width, (2 * flip) / height, -0.4 / radius);
    this.set({ toClip, panel: [box.x, box.y, box.width, box.height], rounding: 1e-6 * radius });
  }

  /** Those that the pass has no use for are ignored.
   * @param {Uniforms} uniforms */
  set(uniforms) {
    const { gl, program } = this;
    for (const [name, value] of Object.entries(uniforms)) {
      const place = program && gl.getUniformLocation(program, name);
      if (typeof value === "number") gl.uniform1f(place, value);
      else if (value instanceof DOMMatrix) gl.uniformMatrix4fv(place, false, value.toFloat32Array());
      else if (value.length === 3) gl.uniform3fv(place, value);
      else gl.uniform4fv(place, value);
    }
  }

  /** @param {string} key @param {() => Float32Array} make As `Geometry.vertices`. It is called only for a new key. */
  drawFaces(key, make) {
    const { gl } = this;
    const upload = this.uploads.get(key, () => {
      const [vertices, array, buffer] = [make(), gl.createVertexArray(), gl.createBuffer()];
      gl.bindVertexArray(array);
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.bufferData(gl.ARRAY_BUFFER, vertices, gl.STATIC_DRAW);
      [3, 3, 4].forEach((size, place) => {
        gl.enableVertexAttribArray(place);
        gl.vertexAttribPointer(place, size, gl.FLOAT, false, 40, 12 * place);
      });
      const free = () => {
        gl.deleteVertexArray(array);
        gl.deleteBuffer(buffer);
      };
      return { count: vertices.length / 10, bind: () => gl.bindVertexArray(array), free };
    });
    upload.bind();
    gl.drawArrays(gl.TRIANGLES, 0, upload.count);
  }

  /** @param {string} key @param {() => Float32Array} make As `Anchors.segments`. It is called only for a new key. */
  drawSegments(key, make) {
    const { gl } = this;
    const upload = this.uploads.get(key, () => {
      const [segments, texture] = [make(), this.texture()];
      const rows = Math.floor(segments.length / (3 * SEGMENT_ROW)) + 1;
      const texels = new Float32Array(3 * SEGMENT_ROW * rows);
      texels.set(segments);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGB32F, SEGMENT_ROW, rows, 0, gl.RGB, gl.FLOAT, texels);
      return { count: (6 * segments.length) / 9, bind: () => gl.bindTexture(gl.TEXTURE_2D, texture), free: () => gl.deleteTexture(texture) };
    });
    upload.bind();
    gl.bindVertexArray(null);
    gl.drawArrays(gl.TRIANGLES, 0, upload.count);
  }

  /** Frees what the picture did not use. */
  finish() {
    this.uploads.sweep((upload) => upload.free());
  }

  /** What the survey just drawn has nearest to the middle of a box, if it has anything there.
   * @param {Box} box */
  nearestHit({ x, y, width, height }) {
    const { gl } = this;
    const words = new Uint32Array(4 * width * height);
    gl.readPixels(x, y, width, height, gl.RGBA_INTEGER, gl.UNSIGNED_INT, words);
    let [best, least] = [-1, Infinity];
    for (let k = 0; k < width * height; k++) {
      const offCentre = words[4 * k + 3] ? ((k % width) - width / 2) ** 2 + (Math.floor(k / width) - height / 2) ** 2 : Infinity;
      if (offCentre < least) [best, least] = [k, offCentre];
    }
    if (best < 0) return null;
    const seen = [x + (best % width) + 0.5, y + Math.floor(best / width) + 0.5, new Float32Array(words.buffer)[4 * best]];
    return { seen, group: words[4 * best + 2], body: words[4 * best + 3] - 1 };
  }
}
