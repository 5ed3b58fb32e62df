import { closeSync, openSync, statSync, writeFileSync } from 'node:fs';
import { stringify } from 'csv-stringify/sync';
import { StocklineError } from '../../runtime/errors';
import type { Note } from '../../stock-files/notes';

const ROWS_PER_WRITE = 1000;

/** A CSV file of every skipped row. */
export class SkippedReport {
  private readonly descriptor: number;
  private readonly waiting: (string | number)[][] = [['line', 'reason']];

  constructor(path: string, stockFile: string) {
    const [report, input] = [path, stockFile].map((each) => statSync(each, { throwIfNoEntry: false }));
    if (report && report.ino === input?.ino && report.dev === input.dev) {
      throw new StocklineError('usage', '--skipped names the stock file itself, which it would overwrite');
    }
    this.descriptor = openSync(path, 'w');
  }

  readonly add = ({ line, reason }: Note): void => {
    if (this.waiting.push([line, reason]) >= ROWS_PER_WRITE) this.write();
  };

  close(): void {
    this.write();
    closeSync(this.descriptor);
  }

  private write(): void {
    writeFileSync(this.descriptor, stringify(this.waiting.splice(0)));
  }
}
