// The recorded steps, and the machine's state after any of them. encoder.h has the encoding.
//
// Step 0 sets up the first state. Each change keeps what it replaced, so the state moves either way
// at a cost of a few array stores a step.

const PAGE_SIZE = 4096;
const NEVER = -1;
const FOR_EVER = Infinity;
const STREAM = { input: 0, output: 1, error: 2, waiting: 3 };
const EVENT = {
  end: 0,
  write: 1,
  libraryWrite: 2,
  scratch: 3,
  enter: 4,
  leave: 5,
  allocate: 6,
  free: 7,
  transfer: 8,
  read: 9,
  array: 10,
  library: 11,
};

/**
 * @typedef {{bytes: Uint8Array, writers: Int32Array}} MemoryPage
 * @typedef {{step: number, stream: number, bytes: Uint8Array, sent: number}} Transfer
 *   Output may wait in a buffer from its step until it is sent.
 * @typedef {{kind: number, address: number, size: number, at: number}} Write
 * @typedef {{parent: Frame | null, far: Frame | null,
 *   routine: Routine | undefined, address: number, depth: number,
 *   born: number, died: number, children: Frame[], arrays: (Thing & {born: number})[]}} Frame
 *   Its address is the canonical one, and `far` is an outer frame to skip to.
 * @typedef {{number: number, address: number, size: number, isFilled: boolean, born: number,
 *   died: number, type?: Type}} Block
 */

class StepReader {
  /** @param {string} base64 */
  constructor(base64) {
    this.text = atob(base64);
    this.at = 0;
  }

  byte() {
    return this.text.charCodeAt(this.at++);
  }

  unsigned() {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  bytes() {
    return new Uint8Array(this.unsigned()).map(() => this.byte());
  }

  signed() {
    const value = this.unsigned();
    return value % 2 ? -(value + 1) / 2 : value / 2;
  }
}

class Run {
  constructor() {
    const count = facts.stepCount + 2;
    this.last = facts.stepCount;
    this.step = NEVER;
    this.lanes = new Uint32Array(Math.max(...machine.registers.map((r) => r.lane + r.lanes)));
    /** @type {Map<number, MemoryPage>} */
    this.pages = new Map();

    // By step. Those that end in "Starts" say where the step's part of a list begins.
    this.sentenceOf = new Uint32Array(count);
    this.numberStarts = new Uint32Array(count);
    this.changeStarts = new Uint32Array(count);
    this.writeStarts = new Uint32Array(count);
    this.usesLibrary = new Uint8Array(count);
    this.readAddresses = new Float64Array(count);
    this.readSizes = new Uint32Array(count);
    this.counters = new Float64Array(count);
    /** @type {(Frame | null)[]} */
    this.frames = [];

    /** @type {number[]} */
    this.numbers = [];
    /** @type {number[]} Pairs of a lane and what is added to it. */
    this.changes = [];
    /** @type {Write[]} */
    this.writes = [];
    // By a write's `at`: its bytes, those it replaced, and the steps that had written those.
    this.written = new Uint8Array(PAGE_SIZE);
    this.replaced = new Uint8Array(PAGE_SIZE);
    this.replacedWriters = new Int32Array(PAGE_SIZE);
    this.writtenSize = 0;

    /** @type {Block[]} */
    this.blocks = [];
    /** @type {Map<number, Block[]>} By page, the oldest first. */
    this.blocksByPage = new Map();
    /** @type {Transfer[]} */
    this.transfers = [];
    /** @type {Transfer[]} Those that are still in the library's buffer. */
    this.waiting = [];

    this.reader = new StepReader(facts.steps);
    this.lastAddress = 0;
    this.lastNumbers = facts.sentences.map((text) =>
      text.split("\x01").slice(1).fill("").map(Number),
    );
  }

  // ---- Reading

  /** Decodes the step after the current one, and leaves it to `forward` to take it. */
  readStep() {
    const { reader } = this;
    const step = this.step + 1;
    this.sentenceOf[step] = reader.unsigned();
    const numbers = this.lastNumbers[this.sentenceOf[step]];
    for (let i = 0; i < numbers.length; i++) this.numbers.push((numbers[i] += reader.signed()));
    for (let count = reader.unsigned(); count > 0; count--) {
      this.changes.push(reader.unsigned(), reader.signed());
    }
    this.frames.push(this.frames[step - 1] ?? null);
    for (let kind; (kind = reader.unsigned()) !== EVENT.end;) this.readEvent(kind, step);
    this.numberStarts[step + 1] = this.numbers.length;
    this.changeStarts[step + 1] = this.changes.length;
    this.writeStarts[step + 1] = this.writes.length;
  }

  readAddress() {
    return (this.lastAddress += this.reader.signed());
  }

  /** @param {number} kind @param {number} step */
  readEvent(kind, step) {
    const { reader } = this;
    const frame = this.frames[step];
    if (kind <= EVENT.scratch) {
      this.readWrite(kind);
    } else if (kind === EVENT.enter) {
      const address = this.readAddress();
      this.enter(step, frame, address, codeAt.get(facts.bias + reader.signed())?.routine);
    } else if (kind === EVENT.leave && frame) {
      frame.died = step;
      this.frames[step] = frame.parent;
    } else if (kind === EVENT.allocate) {
      this.allocate(step, this.readAddress(), reader.unsigned(), reader.unsigned() === 1);
    } else if (kind === EVENT.free) {
      const block = this.blockAt(this.readAddress(), step);
      if (block && block.died === FOR_EVER) block.died = step;
    } else if (kind === EVENT.transfer) {
      const stream = reader.unsigned();
      this.transfer(step, stream, reader.bytes());
    } else if (kind === EVENT.read) {
      this.readAddresses[step] = this.readAddress();
      this.readSizes[step] = reader.unsigned();
    } else if (kind === EVENT.array) {
      const extent = { address: this.readAddress(), size: reader.unsigned() };
      const stride = reader.unsigned();
      const name = new TextDecoder().decode(reader.bytes());
      if (frame) addRunTimeArray(frame, step, name, extent, stride);
    } else {
      this.usesLibrary[step] = 1;
    }
  }

  /** @param {number} kind */
  readWrite(kind) {
    const address = this.readAddress();
    const shape = this.reader.unsigned();
    const size = Math.floor(shape / 2);
    const at = this.writtenSize;
    this.writtenSize += size;
    if (this.writtenSize > this.written.length) this.growWritten(this.writtenSize * 2);
    if (shape % 2) this.written.fill(this.reader.byte(), at, at + size);
    else for (let i = 0; i < size; i++) this.written[at + i] = this.reader.byte();
    this.writes.push({ kind, address, size, at });
  }

  /** @param {number} step @param {number} stream @param {Uint8Array} bytes */
  transfer(step, stream, bytes) {
    const isWaiting = stream === STREAM.waiting;
    while (stream === STREAM.output && this.waiting.length && bytes.length) {
      const first = /** @type {Transfer} */ (this.waiting.shift());
      first.sent = step;
      bytes = bytes.subarray(first.bytes.length);
    }
    const transfer = { step, stream, bytes, sent: isWaiting ? FOR_EVER : step };
    if (isWaiting) this.waiting.push(transfer);
    if (bytes.length) this.transfers.push(transfer);
  }

  /** @param {number} size */
  growWritten(size) {
    const { written, replaced, replacedWriters } = this;
    (this.written = new Uint8Array(size)).set(written);
    (this.replaced = new Uint8Array(size)).set(replaced);
    (this.replacedWriters = new Int32Array(size)).set(replacedWriters);
  }

  /**
   * @param {number} step @param {Frame | null} parent @param {number} address
   * @param {Routine | undefined} routine
   */
  enter(step, parent, address, routine) {
    const depth = (parent?.depth ?? 0) + 1;
    const [one, two] = [parent?.far, parent?.far?.far];
    const isEven = parent && one && two && parent.depth - one.depth === one.depth - two.depth;
    const frame = {
      far: isEven ? two : parent,
      parent,
      routine,
      address,
      depth,
      born: step,
      died: FOR_EVER,
      children: [],
      arrays: [],
    };
    parent?.children.push(frame);
    this.frames[step] = frame;
  }

  /** @param {number} step @param {number} address @param {number} size @param {boolean} isFilled */
  allocate(step, address, size, isFilled) {
    const number = this.blocks.length + 1;
    const block = { number, address, size, isFilled, born: step, died: FOR_EVER };
    this.blocks.push(block);
    for (let page = pageOf(address); page <= pageOf(address + size); page++) {
      addTo(this.blocksByPage, page, block);
    }
  }

  // ---- Moving

  /** @param {number} address */
  page(address) {
    let page = this.pages.get(pageOf(address));
    if (!page) {
      page = { bytes: new Uint8Array(PAGE_SIZE), writers: new Int32Array(PAGE_SIZE).fill(NEVER) };
      this.pages.set(pageOf(address), page);
    }
    return page;
  }

  /** @param {Write} write @param {boolean} isUndone */
  apply(write, isUndone) {
    for (let done = 0; done < write.size;) {
      const { bytes, writers } = this.page(write.address + done);
      let offset = (write.address + done) % PAGE_SIZE;
      for (; done < write.size && offset < PAGE_SIZE; done++, offset++) {
        const at = write.at + done;
        if (!isUndone) {
          this.replaced[at] = bytes[offset];
          this.replacedWriters[at] = writers[offset];
        }
        bytes[offset] = isUndone ? this.replaced[at] : this.written[at];
        writers[offset] = isUndone ? this.replacedWriters[at] : this.step;
      }
    }
  }

  /** @param {number} sign */
  changeLanes(sign) {
    const { changes, changeStarts, step } = this;
    for (let i = changeStarts[step]; i < changeStarts[step + 1]; i += 2) {
      this.lanes[changes[i]] += sign * changes[i + 1];
    }
  }

  forward() {
    const step = ++this.step;
    this.changeLanes(1);
    for (let i = this.writeStarts[step]; i < this.writeStarts[step + 1]; i++) {
      this.apply(this.writes[i], false);
    }
  }

  backward() {
    this.changeLanes(-1);
    for (let i = this.writeStarts[this.step + 1]; i-- > this.writeStarts[this.step];) {
      this.apply(this.writes[i], true);
    }
    this.step--;
  }

  /** @param {number} step */
  goTo(step) {
    while (this.step < step) this.forward();
    while (this.step > step) this.backward();
  }

  /**
   * Looks at another step's state.
   * @template T
   * @param {number} step
   * @param {() => T} look
   */
  visit(step, look) {
    const here = this.step;
    this.goTo(step);
    const seen = look();
    this.goTo(here);
    return seen;
  }

  // ---- The state

  /** Exact for any address, though not for every 64-bit value. @param {Register} register */
  address(register) {
    return this.lanes[register.lane] + (WORD > 4 ? this.lanes[register.lane + 1] * 2 ** 32 : 0);
  }

  /** The same for a word in memory. @param {number} address */
  word(address) {
    let value = 0;
    for (let at = address + WORD; at-- > address;)
      value = value * 256 + this.page(at).bytes[at % PAGE_SIZE];
    return value;
  }

  /** @param {Register} register */
  registerBytes(register) {
    return new Uint8Array(this.lanes.slice(register.lane, register.lane + register.lanes).buffer);
  }

  /** @param {number} address @param {number} size */
  read(address, size) {
    return new Uint8Array(size).map(
      (_, i) => this.page(address + i).bytes[(address + i) % PAGE_SIZE],
    );
  }

  /**
   * The last step that wrote to any of the bytes.
   * @param {number} address
   * @param {number} size
   */
  writer(address, size) {
    let last = NEVER;
    for (let at = address; at < address + size; at++) {
      last = Math.max(last, this.pages.get(pageOf(at))?.writers[at % PAGE_SIZE] ?? NEVER);
    }
    return last;
  }

  /** The last step that changed a register. @param {Register} register */
  registerWriter(register) {
    let step = this.step;
    for (let i = this.changeStarts[step + 1] - 2; i >= 0; i -= 2) {
      while (i < this.changeStarts[step]) step--;
      const lane = this.changes[i] - register.lane;
      if (lane >= 0 && lane < register.lanes) return step;
    }
    return NEVER;
  }

  /**
   * The newest block to hold an address by then.
   * @param {number} address
   * @param {number} step
   */
  blockAt(address, step) {
    return this.blocksByPage
      .get(pageOf(address))
      ?.findLast(
        (block) =>
          block.born <= step &&
          address >= block.address &&
          address < block.address + Math.max(block.size, 1),
      );
  }

  // ---- A step

  /** @param {number} step */
  writesOf(step) {
    return this.writes.slice(this.writeStarts[step], this.writeStarts[step + 1]);
  }

  /** The instruction that a step ran. @param {number} step */
  codeOf(step) {
    return step > 0 && step <= this.last + 1 ? codeAt.get(this.counters[step - 1]) : undefined;
  }

  /** @param {number} step */
  depth(step) {
    return this.frames[step]?.depth ?? 0;
  }

  /** @param {number} step */
  sentence(step) {
    let at = this.numberStarts[step];
    const digits = () => this.numbers[at++].toString(16).slice(1);
    return facts.sentences[this.sentenceOf[step]].replaceAll("\x01", digits);
  }
}

/** @param {number} address */
function pageOf(address) {
  return Math.floor(address / PAGE_SIZE);
}

/** @template K, V @param {Map<K, V[]>} map @param {K} key @param {V} value */
function addTo(map, key, value) {
  const list = map.get(key);
  if (list) list.push(value);
  else map.set(key, [value]);
}

const run = new Run();
