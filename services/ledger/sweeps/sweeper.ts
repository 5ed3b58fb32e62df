import { type Timer, timer } from '../../../runtime/service';
import { type KeyRange, type Rows, scanAll } from '../../../runtime/table';
import { type SnapshotsMessage, snapshotsInbox } from '../../../schemas/messages/snapshots';
import { reviewSettings } from '../availability/buffer-upkeep';
import { republishSku } from '../availability/republish';
import { applyOmission, surveyOmission } from '../complete-snapshots/omissions';
import { type Ledger, sellingTable } from '../ledger';
import { skuTable } from '../stock/sku';
import { undoCounts } from '../undo/undo';
import { type Job, type Sweep, sweepTable } from './sweeps';

/** A batch takes one slice, which is short enough that orders hardly wait for it. */
const SLICE_SKUS = 500;

/**
 * Walks a partition's SKUs a slice at a time. Its place is in a row, so it goes on after a crash. The sweeps that start
 * during one walk share the next, so the snapshots of a thousand small shops do not each read the whole catalogue.
 */
export class Sweeper {
  private stepped = false;
  private readonly sweeps: Rows<Sweep>;

  constructor(private readonly ledger: Ledger) {
    this.sweeps = ledger.context.rows(sweepTable);
  }

  timer(): Timer<unknown> {
    return timer({ table: sweepTable, fire: (_key, sweep) => this.step(sweep) });
  }

  endBatch(): void {
    this.stepped = false;
  }

  private step(oldest: Sweep): void {
    if (this.stepped) return;
    this.stepped = true;
    const { after } = oldest;
    const onlySelling = oldest.job.type === 'latency';
    const dueBy = Math.max(oldest.startedAt, this.ledger.context.now);
    const together = [...scanAll(this.sweeps)]
      .filter(([, sweep]) => sweep.startedAt <= dueBy)
      .filter(([, sweep]) => sweep.after === after && (sweep.job.type === 'latency') === onlySelling)
      .sort(([, a], [, b]) => a.startedAt - b.startedAt);
    const range = { after, limit: SLICE_SKUS };
    const jobs = together.map(([, { job }]) => job);
    const slice = onlySelling ? this.visitSelling(range) : this.visitAll(range, jobs);
    for (const [key, sweep] of together) {
      sweep.after = slice[SLICE_SKUS - 1]?.[0] ?? null;
      if (sweep.after !== null) this.sweeps.put(key, sweep);
      else {
        this.sweeps.delete(key);
        this.report(sweep.job);
      }
    }
  }

  private visitSelling(range: KeyRange): readonly [string, unknown][] {
    const slice = this.ledger.context.rows(sellingTable).scan(range);
    for (const [name] of slice) this.ledger.review(name);
    return slice;
  }

  private visitAll(range: KeyRange, jobs: readonly Job[]): readonly [string, unknown][] {
    const { ledger } = this;
    const slice = ledger.context.rows(skuTable).scan(range);
    for (const [name, row] of slice) {
      for (const job of jobs) {
        if (job.type === 'survey') surveyOmission(ledger, job, name, row);
        else if (job.type === 'apply') applyOmission(ledger, job, name, row);
        else if (job.type === 'undo') undoCounts(ledger, job, name, row);
        else if (job.type === 'republish') republishSku(ledger, name, job);
        else reviewSettings(ledger, name);
      }
    }
    return slice;
  }

  private report(job: Job): void {
    const reply = replyTo(job);
    if (reply) this.ledger.context.send(snapshotsInbox, reply.snapshotId, reply);
  }
}

/** What the snapshots service hears when a job is done. */
function replyTo(job: Job): SnapshotsMessage | null {
  if (job.type === 'undo') return { ...job, type: 'undone' };
  if (job.type === 'apply') return { ...job, type: 'applied', snapshotId: job.snapshot.snapshotId };
  return job.type === 'survey' ? { ...job, type: 'surveyed', snapshotId: job.snapshot.snapshotId } : null;
}
