import type { Processor, Service } from '../../../domain/service';
import { ByteReader, ByteWriter } from '../../../runtime/codec/bytes';
import { codec } from '../../../runtime/codec/codec';
import { bytes, list, optional, record, text } from '../../../runtime/codec/shape';
import type { LogPosition } from '../../../runtime/log/log';
import { closedLettersTopic, deadLettersTopic } from '../../../runtime/topic';
import type { FileWriter, Frame } from './file';

const FRAME_BYTES = 2 ** 20;

/** The first record of an inbound partition that the backup may not reflect. */
export type InputPosition = LogPosition & Readonly<{ topicId: string }>;

export type Manifest = Readonly<{ takenAt: number; partitions: number; settings: unknown; input: InputPosition[] }>;

/** The manifest comes first. Any number of frames may share each of the other labels. */
export type Label = Readonly<
  | { kind: 'manifest'; manifest: Manifest }
  /** Keys, each followed by its packed row. */
  | { kind: 'rows'; service: string; table: string; partition: number }
  /** The values of a packed topic's records. */
  | { kind: 'packs'; topic: string }
  /** Whole records, as `copiedRecord` packs them. */
  | { kind: 'records'; topic: string }
  /** Packed by their shape, because the new log may use another encoding. */
  | { kind: 'notifications' }
>;

export type Summary = Readonly<{ takenAt: string; partitions: number }>;

export const COPIED_TOPICS = [deadLettersTopic, closedLettersTopic];

export const copiedRecordShape = record('CopiedRecord', {
  key: optional(bytes),
  value: optional(bytes),
  headers: list(record('Header', { name: text, value: optional(bytes) })),
});
export const copiedRecord = codec(copiedRecordShape);

export type Stateful = Readonly<{ name: string; processor: Processor<unknown> }>;

export function statefulOf(services: readonly Service[]): Stateful[] {
  return services.flatMap(({ name, processor }) => (processor ? [{ name, processor }] : []));
}

export function isPartitioned({ processor }: Stateful): boolean {
  return processor.inboxes.some(({ partitions }) => partitions !== 'one');
}

/** Gathers items into frames of a bounded size. */
export class Section {
  private readonly out = new ByteWriter();

  constructor(
    private readonly file: FileWriter<Label>,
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

/** Calls `read` for each item of a frame. */
export function eachItem(frame: Frame<Label>, read: (input: ByteReader) => void): void {
  for (const input = new ByteReader(frame.body()); input.at < input.buffer.length; ) read(input);
}
