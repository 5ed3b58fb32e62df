import type { Settings } from '../../domain/settings';
import { byKeyPart, type Destination, moving, type Relocation } from '../../runtime/backup/relocation';
import { driftAlertTable, familyTable, openTable, skusTable, snapshotTable } from './tables';

export function relocate(to: Destination<Settings>): Relocation {
  return {
    moves: [
      ...[familyTable, openTable, skusTable, driftAlertTable].map((table) => byKeyPart(to, table)),
      moving(snapshotTable, {
        move(key, snapshot): void {
          // The ledger's sweeps do not survive a restore, so a snapshot that awaits one must ask again.
          const checkAt = snapshot.awaited > 0 ? to.connection.clock.now() : snapshot.checkAt;
          to.put(snapshotTable, snapshot.snapshotId, key, { ...snapshot, awaited: 0, checkAt });
        },
      }),
    ],
  };
}
