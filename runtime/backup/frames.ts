import { ByteReader, ByteWriter } from '../codec/bytes';
import type { FileReader, FileWriter, Frame } from './file';

const FRAME_BYTES = 2 ** 20;

/** What a frame of a backup holds. There is one manifest, and any number of frames may share each other label. */
export type Label = Readonly<
  | { kind: 'manifest'; manifest: unknown }
  /** Keys, each followed by its packed row. */
  | { kind: 'rows'; service: string; table: string; partition: number }
  /** The values of a packed topic's records. */
  | { kind: 'packs'; topic: string }
  /** Whole records, as `copiedRecord` packs them. */
  | { kind: 'records'; topic: string }
  /** From format 2: a public topic's values, each as its origin and its JSON. */
  | { kind: 'values'; topic: string; unread: boolean }
  /** In format 1: the unread notifications, packed by their shape. */
  | { kind: 'notifications' }
>;

export type BackupWriter = FileWriter<Label>;
export type BackupReader = FileReader<Label>;

/** Gathers items into frames of a bounded size. */
export class Section {
  private readonly out = new ByteWriter();

  constructor(
    private readonly file: BackupWriter,
    private readonly label: Label,
  ) {}

  /** Where to write one whole item. */
  next(): ByteWriter {
    if (this.out.length >= FRAME_BYTES) this.end();
    return this.out;
  }

  end(): void {
    if (this.out.length > 0) this.file.add(this.label, this.out.view());
    this.out.length = 0;
  }
}

export function framesOf(file: BackupReader, kind: Label['kind'], topic: string): Frame<Label>[] {
  return [...file.frames()].filter(({ label }) => label.kind === kind && 'topic' in label && label.topic === topic);
}

/** Calls `read` for each item of a frame. */
export function eachItem(frame: Frame<Label>, read: (input: ByteReader) => void): void {
  for (const input = new ByteReader(frame.body()); input.at < input.buffer.length; ) read(input);
}
