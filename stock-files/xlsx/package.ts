import { posix } from 'node:path';
import type { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { SaxesParser } from 'saxes';
import { type Entry, type Options, open, type ZipFile } from 'yauzl';
import { hasCode, messageOf } from '../../runtime/errors';
import { badFile } from '../rows';

const MAX_PARTS = 10_000;
/** Real sheets deflate by 5 to 30 times, and a zip bomb by about 1,000. */
const MAX_INFLATION = 200;
const ALWAYS_ALLOWED_BYTES = 16 * 2 ** 20;
const MAX_DEPTH = 64;
/** The parser holds a tag, text or comment in memory until it ends. */
const MAX_TOKEN_CHARACTERS = 2 ** 20;

export type Attributes = Readonly<Record<string, string | undefined>>;
/** Element names come without their namespace prefix. */
export type XmlHandlers = Readonly<{
  open(name: string, attributes: Attributes): void;
  text?(text: string): void;
  close?(name: string): void;
}>;
export type Relation = Readonly<{ id: string; type: string; part: string }>;

/** The zip file of a workbook, whose parts are XML. No part is ever in memory whole. */
export class Package {
  private constructor(
    private readonly zip: ZipFile,
    private readonly parts: ReadonlyMap<string, Entry>,
  ) {}

  static async open(path: string): Promise<Package> {
    const options = { lazyEntries: true, autoClose: false };
    const zip = await promisify<string, Options, ZipFile>(open)(path, options).catch(refuse);
    const parts = new Map<string, Entry>();
    await new Promise((resolve, reject) => {
      if (zip.entryCount > MAX_PARTS) throw new Error(`it has over ${MAX_PARTS} parts`);
      zip.on('error', reject).on('end', resolve);
      zip.on('entry', (entry: Entry) => {
        parts.set(entry.fileName.toLowerCase(), entry);
        zip.readEntry();
      });
      zip.readEntry();
    }).catch((error) => {
      zip.close();
      refuse(error);
    });
    return new Package(zip, parts);
  }

  has(part: string): boolean {
    return this.parts.has(part);
  }

  /** Calls the handlers for a piece of the part at a time, and yields the share of it that has been read. */
  async *stream(part: string, handlers: XmlHandlers): AsyncGenerator<number> {
    try {
      const entry = this.parts.get(part.toLowerCase());
      if (!entry) throw new Error(`it has no ${part}`);
      // The zip reader fails a part that grows past the size that it declares.
      if (entry.uncompressedSize > Math.max(ALWAYS_ALLOWED_BYTES, entry.compressedSize * MAX_INFLATION)) {
        throw new Error(`${part} unpacks to over ${MAX_INFLATION} times its size`);
      }
      const content = await promisify<Entry, Readable>(this.zip.openReadStream.bind(this.zip))(entry);
      const decoder = new TextDecoder('utf-8', { fatal: true });
      const xml = boundedParser(handlers);
      let done = 0;
      for await (const bytes of content) {
        xml(decoder.decode(bytes, { stream: true }));
        done += bytes.length;
        yield done / entry.uncompressedSize;
      }
      xml(null);
    } catch (error) {
      refuse(error);
    }
  }

  async read(part: string, handlers: XmlHandlers): Promise<void> {
    for await (const _ of this.stream(part, handlers));
  }

  /** The attributes of each element with this name. It is for the small parts that describe the workbook. */
  async elements(part: string, wanted: string): Promise<Attributes[]> {
    const found: Attributes[] = [];
    await this.read(part, {
      open(name, attributes): void {
        if (name === wanted && found.push(attributes) > MAX_PARTS) throw new Error(`${part} is too long`);
      },
    });
    return found;
  }

  /** The parts that one refers to; '' stands for the package itself. */
  async relations(part: string): Promise<Relation[]> {
    const { dir, base } = posix.parse(part);
    const found = await this.elements(posix.join(dir, '_rels', `${base}.rels`), 'Relationship');
    return found.map(({ Id = '', Type = '', Target = '' }) => ({
      id: Id,
      type: posix.basename(Type),
      part: posix.resolve('/', dir, Target).slice(1),
    }));
  }

  close(): void {
    this.zip.close();
  }
}

/** Returns a function that takes the next piece of a document, or null at its end. */
function boundedParser(handlers: XmlHandlers): (piece: string | null) => void {
  const parser = new SaxesParser({ position: false, xmlns: false });
  const local = (name: string): string => name.slice(name.indexOf(':') + 1);
  let depth = 0;
  let sinceTag = 0;
  parser.on('opentag', ({ name, attributes }) => {
    if (++depth > MAX_DEPTH) throw new Error(`its XML is nested over ${MAX_DEPTH} deep`);
    sinceTag = 0;
    handlers.open(local(name), attributes);
  });
  parser.on('closetag', ({ name }) => {
    depth--;
    handlers.close?.(local(name));
  });
  parser.on('text', (text) => handlers.text?.(text));
  parser.on('cdata', (text) => handlers.text?.(text));
  return (piece) => {
    sinceTag += piece?.length ?? 0;
    if (sinceTag > MAX_TOKEN_CHARACTERS) throw new Error(`it has a text of over ${MAX_TOKEN_CHARACTERS} characters`);
    parser.write(piece);
  };
}

function refuse(error: unknown): never {
  if (hasCode(error, 'bad_record')) throw error;
  throw badFile(`it cannot be read as an xlsx workbook: ${messageOf(error)}`, error);
}
