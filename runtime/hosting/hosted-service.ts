import { notFound, unavailable } from '../errors';
import type { Membership } from '../log/log';
import { SET_ASIDE, type SetAsideRequest } from '../processor/halts';
import { ProcessorStage } from '../processor/processor-stage';
import type { Running, Service } from '../service';
import { readLag } from '../stages/catch-up';
import { ConsumerStage } from '../stages/consumer-stage';
import { OffsetCommitter } from '../stages/offset-committer';
import { relayConsumer } from '../stages/relay';
import type { Stage, StageEnvironment } from '../stages/stage';
import { cachedPartitions, moveOldCaches } from '../store/cache-folder';
import { groupOf, type TopicBase } from '../topic';
import { Standbys } from './standbys';
import { SwitchedService } from './switched-service';

export type SharedEnvironment<S> = Omit<
  StageEnvironment<S>,
  'service' | 'tasks' | 'offsetCommitter' | 'membership' | 'onStandbyChange'
>;

/** One service in one process: its stages, and its place in its consumer group. */
export class HostedService<S> {
  private readonly env: StageEnvironment<S>;
  private readonly topics: readonly TopicBase[];
  private readonly stages: readonly Stage[];
  /** The stage that has the service's state, and so answers its queries. */
  private readonly answering: Stage | undefined;
  private readonly standbys: Standbys;
  private loops: Promise<unknown> = Promise.resolve();
  private membership: Membership | null = null;
  private tasks: readonly number[] = [];
  private assigning: Promise<void> = Promise.resolve();
  private stopping = false;
  private optional: SwitchedService<S> | null = null;
  running: Running | null = null;

  constructor(
    readonly service: Service<S>,
    private readonly shared: SharedEnvironment<S>,
  ) {
    const { name, relays = [], processor } = service;
    const logger = shared.logger.child({ service: name });
    const own = service.consumers?.({ ...shared, logger }) ?? [];
    this.topics = [...(processor?.inboxes ?? []), ...[...relays, ...own].map(({ topic }) => topic)];
    const membership = (): Membership => {
      if (!this.membership) throw unavailable(`${name} has not joined its group`);
      return this.membership;
    };
    const env = {
      ...shared,
      logger,
      service: name,
      tasks: this.topics.every(({ partitions }) => partitions === 'one') ? 1 : shared.settingsReader.partitions,
      membership,
      onStandbyChange: () => this.reportStandbys(),
      offsetCommitter: new OffsetCommitter(shared.clock, logger, (progress) => membership().commitOffsets(progress)),
    };
    this.env = env;
    const consumers = [...own, ...relays.map((relay) => relayConsumer(relay, env))];
    this.stages = [
      ...(processor ? [new ProcessorStage(processor, env)] : []),
      ...consumers.map((consumer) => new ConsumerStage(consumer, env)),
    ];
    this.answering = this.stages[0];
    this.standbys = new Standbys(this.stages);
  }

  async start(address: string, onFailure: (error: unknown) => void): Promise<void> {
    const { log, service, tasks, dataDir, limits } = this.env;
    moveOldCaches(dataDir, [service, ...this.topics.map(({ name }) => name)]);
    this.running = (await this.service.start?.(this.env)) ?? null;
    const { optional } = this.service;
    if (optional) {
      const start = async (): Promise<HostedService<S>> => {
        const hosted = new HostedService(optional.service, this.shared);
        await hosted.start(address, onFailure);
        return hosted;
      };
      this.optional = new SwitchedService(this.shared.settingsReader, optional.isOn, start, onFailure);
    }
    if (this.stages.length === 0) return;
    this.membership = log.join({
      group: groupOf(service),
      topics: this.topics.map(({ name }) => name),
      tasks,
      address,
      preferred: cachedPartitions(dataDir, service),
      standbyReplicas: this.standbys.areKept ? limits.standbyReplicas : undefined,
      onTasks: (assigned, standbys) => this.assign(assigned, standbys),
    });
    this.loops = Promise.all(this.stages.map((stage) => stage.run().catch(onFailure)));
  }

  /** Why it is not ready, or null if it is. */
  get notReadyReason(): string | null {
    return this.notServingReason ?? this.standbys.notReadyReason;
  }

  /** A replica that is warming up holds back a rollout, and no partition. */
  private get notServingReason(): string | null {
    if (this.stages.length > 0 && !this.membership?.joined) return 'joining its group';
    const own = this.running?.notReadyReason?.();
    if (own) return own;
    return this.stages.find(({ notReadyReason }) => notReadyReason !== null)?.notReadyReason ?? null;
  }

  async ask(partition: number, name: string, args: unknown): Promise<unknown> {
    const unknown = (): Error => notFound(`${this.service.name} does not answer "${name}"`);
    if (!this.answering) throw unknown();
    if (name === SET_ASIDE && this.answering instanceof ProcessorStage) {
      return this.answering.halts.setAside(partition, args as SetAsideRequest);
    }
    return this.answering.withAnswers(partition, (answers) => {
      const found = answers.find((answer) => answer.name === name);
      if (!found) throw unknown();
      return found.respond(args);
    });
  }

  async measure(): Promise<void> {
    const { meters, service, log } = this.env;
    meters.ready.set({ service }, this.notServingReason === null ? 1 : 0);
    meters.partitions.set({ service }, this.tasks.length);
    this.standbys.measure(meters, service);
    for (const gauge of this.service.gauges ?? []) gauge.reset();
    for (const stage of this.stages) await stage.measure();
    await this.optional?.measure();
    if (this.topics.length === 0) return;
    const lags = await readLag(
      log,
      this.topics.map((topic) => ({ ...topic, reader: service })),
    );
    for (const { name } of this.topics) {
      const own = lags.filter(({ topic, partition }) => topic === name && this.owns(partition));
      meters.lag.set(
        { service, topic: name },
        own.reduce((sum, { behind }) => sum + behind, 0),
      );
    }
  }

  /** Finishes the batch in hand and stores its offsets before leaving, so the next owner repeats nothing. */
  async stop(): Promise<void> {
    await this.running?.stop();
    await this.optional?.end('stop');
    const released = this.assign([], []);
    this.stopping = true;
    await released;
    for (const stage of this.stages) stage.stop();
    // The next owners wait for the one, and need not wait for the other, which only closes files.
    await Promise.all([this.membership?.leave(), this.loops]);
  }

  /** Ends its loops without a word to the log, as a crash would. */
  async abandon(): Promise<void> {
    this.stopping = true;
    for (const stage of this.stages) stage.stop();
    this.env.offsetCommitter.forget(() => true);
    await Promise.all([this.loops, this.running?.stop(), this.optional?.end('abandon')]);
    // A batch that was in hand has reported since.
    this.env.offsetCommitter.forget(() => true);
  }

  private reportStandbys(): void {
    if (!this.stopping) this.membership?.reportCaughtUp(this.standbys.review());
  }

  private owns(partition: number): boolean {
    return this.tasks.includes(partition % this.env.tasks);
  }

  /**
   * A stop and a rebalance may overlap, and each must wait for the other. Otherwise the group could take this member
   * back while it still had old offsets to store, and they would replace those of the new owner.
   */
  private assign(tasks: readonly number[], standbys: readonly number[]): Promise<void> {
    if (!this.stopping) this.assigning = this.assigning.then(() => this.changeTasks(tasks, standbys));
    return this.assigning;
  }

  private async changeTasks(tasks: readonly number[], standbys: readonly number[]): Promise<void> {
    const same =
      String(tasks) === String(this.tasks) && String(standbys.toSorted()) === String(this.standbys.tasks.toSorted());
    if (same) return this.reportStandbys();
    const losing = this.tasks.some((task) => !tasks.includes(task));
    this.tasks = tasks;
    this.standbys.tasks = standbys;
    this.env.logger.info({ partitions: tasks, standbys }, 'assigned');
    await Promise.all(this.stages.map((stage) => stage.assign(tasks, standbys)));
    this.reportStandbys();
    if (losing) await this.env.offsetCommitter.flush();
    this.env.offsetCommitter.forget(({ partition }) => !this.owns(partition));
  }
}
