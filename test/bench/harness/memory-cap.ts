import { existsSync, mkdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const ROOT = '/sys/fs/cgroup';

/** A Linux control group that kills its process at a limit, as a container's does. Making one usually takes root. */
export class MemoryCap {
  private readonly home: string;
  private readonly folder: string;
  private readonly peakFile: string;

  constructor(megabytes: number) {
    const own = readFileSync('/proc/self/cgroup', 'utf8');
    const v1 = /^\d+:memory:(.*)$/m.exec(own)?.[1];
    this.home = v1 === undefined ? join(ROOT, /^0::(.*)$/m.exec(own)[1]) : join(ROOT, 'memory', v1);
    // In version 2 a group that has processes cannot limit its children, so the new one goes beside it.
    this.folder = join(this.home, v1 === undefined ? '..' : '.', `stockline-bench-${process.pid}`);
    this.peakFile = join(this.folder, v1 === undefined ? 'memory.peak' : 'memory.max_usage_in_bytes');
    mkdirSync(this.folder);
    const bytes = megabytes * 2 ** 20;
    const [limit, swapLimit, swapBytes] =
      v1 === undefined ? ['max', 'swap.max', 0] : ['limit_in_bytes', 'memsw.limit_in_bytes', bytes];
    this.set(`memory.${limit}`, bytes);
    if (existsSync(join(this.folder, `memory.${swapLimit}`))) this.set(`memory.${swapLimit}`, swapBytes);
  }

  /** A process that is spawned in here is capped from its first instruction. Node sizes its heap by the cap. */
  inside<T>(spawn: () => T): T {
    this.set('cgroup.procs', process.pid);
    try {
      return spawn();
    } finally {
      writeFileSync(join(this.home, 'cgroup.procs'), String(process.pid));
    }
  }

  get peakMb(): number {
    return Number(readFileSync(this.peakFile, 'utf8')) / 2 ** 20;
  }

  /** Its process must have ended. */
  remove(): void {
    rmdirSync(this.folder);
  }

  private set(file: string, value: number): void {
    writeFileSync(join(this.folder, file), String(value));
  }
}
