import { type Timer, timer } from '../../runtime/service';
import { snapshotsInbox } from '../../schemas/messages/snapshots';
import { type Ledger, sellingTable } from './ledger';
import { applyOmission, surveyOmission } from './omissions';
import { republishSku } from './republish';
import { skuTable } from './sku';
import { type Job, type Sweep, sweepTable } from './sweeps';

/** A slice is short enough that orders hardly wait for it, and a batch has room for only a few. */
const SLICE_SKUS = 500;
const SLICES_PER_BATCH = 4;

/** Walks a partition's SKUs a slice at a time. Its place is in a row, so it goes on after a crash. */
export class Sweeper {
  private slices = 0;

  constructor(private readonly ledger: Ledger) {}

  timer(): Timer<unknown> {
    return timer({ table: sweepTable, fire: (key, sweep) => this.step(key, sweep) });
  }

  endBatch(): void {
    this.slices = 0;
  }

  private step(key: string, sweep: Sweep): void {
    if (++this.slices > SLICES_PER_BATCH) return;
    const sweeps = this.ledger.context.rows(sweepTable);
    sweep.after = this.visit(sweep)[SLICE_SKUS - 1]?.[0] ?? null;
    if (sweep.after !== null) sweeps.put(key, sweep);
    else {
      sweeps.delete(key);
      this.report(sweep.job);
    }
  }

  private visit({ job, after }: Sweep): readonly [string, unknown][] {
    const { ledger } = this;
    const range = { after, limit: SLICE_SKUS };
    if (job.type === 'latency') {
      const selling = ledger.context.rows(sellingTable).scan(range);
      for (const [name] of selling) ledger.review(name);
      return selling;
    }
    const slice = ledger.context.rows(skuTable).scan(range);
    for (const [name, row] of slice) {
      if (job.type === 'settings') ledger.review(name);
      else if (job.type === 'republish') republishSku(ledger, name, job);
      else if (job.type === 'survey') surveyOmission(ledger, job, name, row);
      else applyOmission(ledger, job, name, row);
    }
    return slice;
  }

  private report(job: Job): void {
    if (job.type !== 'survey' && job.type !== 'apply') return;
    const { context } = this.ledger;
    const { snapshotId } = job.snapshot;
    const of = { snapshotId, warehouse: job.warehouse, channel: job.channel };
    if (job.type === 'apply') context.send(snapshotsInbox, snapshotId, { type: 'applied', ...of, zeroed: job.zeroed });
    else
      context.send(snapshotsInbox, snapshotId, { type: 'surveyed', ...of, stocked: job.stocked, omitted: job.omitted });
  }
}
