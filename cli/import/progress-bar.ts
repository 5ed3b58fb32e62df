const WIDTH = 30;
const CLEAR_LINE = '\r\u001b[K';

/** Draws on a terminal, and leaves logs and pipes alone. */
export class ProgressBar {
  private shown = '';

  constructor(private readonly out: Pick<NodeJS.WriteStream, 'isTTY' | 'write'>) {}

  show(label: string, share: number): void {
    const percent = Math.floor(Math.min(share, 1) * 100);
    this.draw(`${label} [${'#'.repeat((percent * WIDTH) / 100).padEnd(WIDTH, '.')}] ${percent}%`);
  }

  clear(): void {
    this.draw('');
  }

  private draw(line: string): void {
    if (this.out.isTTY && line !== this.shown) this.out.write(CLEAR_LINE + line);
    this.shown = line;
  }
}
