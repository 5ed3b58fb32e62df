import type { Command } from 'commander';
import type { Decision, SnapshotView } from '../../client/queries/snapshots';
import { command, connected } from '../command';
import { countOption, type JsonFlag, signed } from '../options';
import { print, printJson, printTable } from '../output';

export function declare(program: Command): void {
  const group = command(program, 'snapshots', 'show snapshots, and decide on held ones', 'stockline snapshots list');
  command(group, 'list', 'show the snapshots that need a person, then the newest', 'stockline snapshots list -n 10')
    .option('-n, --last <count>', 'how many to show', countOption, 50)
    .option('--json', 'print JSON')
    .action(list);
  const decisions = [
    ['approve', 'approveSnapshot', 'let a held snapshot zero what it left out', 'the range is discontinued'],
    ['discard', 'discardSnapshot', 'keep its rows, and zero nothing', 'the export was cut short'],
  ] as const;
  for (const [name, decide, description, reason] of decisions) {
    signed(command(group, `${name} <id>`, description, `stockline snapshots ${name} night-0302 --reason "${reason}"`))
      .option('--warehouse <name>', 'needed if the id waits in several')
      .option('--channel <name>', 'the same, with * for the shared stock')
      .action(async (snapshotId: string, options: Omit<Decision, 'snapshotId'> & JsonFlag) => {
        const client = await import('../../client/queries/snapshots.js');
        const decided = await connected((connection) => client[decide](connection, { ...options, snapshotId }));
        await (options.json ? printJson(decided) : show([decided]));
      });
  }
}

async function list({ last, json }: JsonFlag & Readonly<{ last: number }>): Promise<void> {
  const { listSnapshots } = await import('../../client/queries/snapshots.js');
  const snapshots = await connected((connection) => listSnapshots(connection, { limit: last }));
  if (json) await printJson(snapshots);
  else await (snapshots.length > 0 ? show(snapshots) : print('There are no snapshots.'));
}

function show(snapshots: readonly SnapshotView[]): Promise<void> {
  return printTable(
    ['ID', 'WAREHOUSE', 'CHANNEL', 'STARTED', 'STATE', 'ROWS', 'DECLARED', 'ZEROED', 'NOTE'],
    snapshots.map((it) => {
      const note = it.decision ? `${it.decision.by}: ${it.decision.reason}` : it.problem;
      return [
        it.snapshotId,
        it.warehouse,
        it.channel,
        it.startedAt,
        it.state,
        it.rows,
        it.declaredRows,
        it.zeroed,
        note,
      ];
    }),
  );
}
