export type Note = Readonly<{ line: number; reason: string }>;

/** Counts what happened to rows, and keeps the first few cases for the summary. */
export class Notes {
  static readonly KEPT = 20;
  count = 0;
  readonly first: Note[] = [];

  constructor(private readonly listener: (note: Note) => void = () => {}) {}

  add(line: number, reason: string): void {
    const note = { line, reason };
    this.count++;
    this.listener(note);
    // Repeats are found in the order of their SKUs, and not of their lines.
    if (line >= (this.first[Notes.KEPT - 1]?.line ?? Infinity)) return;
    this.first.splice(this.first.findLastIndex((kept) => kept.line <= line) + 1, 0, note);
    this.first.splice(Notes.KEPT);
  }
}
