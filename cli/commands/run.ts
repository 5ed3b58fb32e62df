import type { Command } from 'commander';
import { SERVICES } from '../../services';
import { command } from '../command';
import { stopSignal } from '../stop-signal';

export function declare(program: Command): void {
  const description = 'run the named services on Kafka; or all of them, on Kafka or the embedded log';
  command(program, 'run', description, 'KAFKA_BOOTSTRAP_SERVERS=127.0.0.1:9092 stockline run increments ledger')
    .argument('[service...]', Object.keys(SERVICES).join(', '))
    .option('--accept-lost-input', 'read on where unread input has been deleted, instead of halting that partition')
    .action(run);
}

async function run(services: string[], { acceptLostInput }: Readonly<{ acceptLostInput?: boolean }>): Promise<void> {
  const signal = stopSignal(async () => (await import('../run/second-thread.js')).quitSecondThread());
  const { runProcess } = await import('../run/process.js');
  await runProcess({ services, acceptLostInput, signal, variables: process.env });
  process.exit(0);
}
