import { randomUUID } from 'node:crypto';
import { Registry } from 'prom-client';
import { misconfigured, unavailable } from '../errors';
import type { Connection, Environment, Service } from '../service';
import { SettingsReader } from '../settings/settings-reader';
import { DEFAULT_LIMITS, type Limits } from '../stages/stage';
import { RowCache } from '../store/row-cache';
import { fitsDeployment, missingTopic, partitionCount, type TopicBase } from '../topic';
import { HostedService } from './hosted-service';
import { Meters } from './meters';

export type HostOptions<S> = Pick<Environment<S>, 'dataDir' | 'variables'> &
  Readonly<{
    connection: Connection;
    services: readonly Service<S>[];
    parseSettings(published: unknown): S;
    /** Every topic of the deployment, to be checked before anything starts. */
    topics(settings: S): readonly TopicBase[];
    /** Where other processes reach this one. */
    address: string;
    /** Called with a failure that must end the process. */
    onFailure(error: unknown): void;
    /** Told of each processor partition that halts. The process goes on. */
    onHalt?(halt: Error): void;
    acceptLostInput?: boolean;
    limits?: Partial<Limits>;
    /** For a simulation, which must be repeatable. */
    uniqueId?(): string;
  }>;

/** The services of one process. */
export class Host<S> {
  private constructor(
    readonly services: readonly HostedService<S>[],
    readonly registry: Registry,
    private readonly settingsReader: SettingsReader<S>,
  ) {}

  static async start<S>(options: HostOptions<S>): Promise<Host<S>> {
    const { connection, onFailure } = options;
    const settingsReader = await SettingsReader.open(connection, options.parseSettings, onFailure);
    const topics = options.topics(settingsReader.current);
    await checkTopics(connection, topics, settingsReader.partitions).catch((error) => {
      settingsReader.close();
      throw error;
    });
    const registry = new Registry();
    for (const { metrics = [], gauges = [] } of options.services) {
      for (const metric of [...metrics, ...gauges]) registry.registerMetric(metric);
    }
    const limits = { ...DEFAULT_LIMITS, ...options.limits };
    const shared = {
      ...connection,
      dataDir: options.dataDir,
      variables: options.variables,
      settings: () => settingsReader.current,
      formatLevel: () => settingsReader.formatLevel,
      settingsReader,
      topics: new Map(topics.map((topic) => [topic.name, topic])),
      limits,
      onHalt: options.onHalt,
      cache: new RowCache(limits.cacheBytes),
      meters: new Meters(registry),
      acceptLostInput: options.acceptLostInput ?? false,
      uniqueId: options.uniqueId ?? randomUUID,
    };
    const services = options.services.map((service) => new HostedService(service, shared));
    for (const service of services) await service.start(options.address, onFailure);
    return new Host(services, registry, settingsReader);
  }

  /** One line for each service that is not ready. */
  get notReadyReasons(): string[] {
    return this.services.flatMap(({ service, notReadyReason }) =>
      notReadyReason === null ? [] : [`${service.name}: ${notReadyReason}`],
    );
  }

  async ask(service: string, partition: number, name: string, args: unknown): Promise<unknown> {
    const hosted = this.services.find((candidate) => candidate.service.name === service);
    if (!hosted) throw unavailable(`this process does not run ${service}`);
    return hosted.ask(partition, name, args);
  }

  /** Brings the gauges up to date. One that needs a broker that is down keeps its last value. */
  async measure(): Promise<void> {
    await Promise.allSettled(this.services.map((service) => service.measure()));
  }

  async stop(): Promise<void> {
    await Promise.all(this.services.map((service) => service.stop()));
    this.settingsReader.close();
  }

  /** Ends every loop without a word to the log, as a crash would. */
  async abandon(): Promise<void> {
    this.settingsReader.close();
    await Promise.all(this.services.map((service) => service.abandon()));
  }
}

async function checkTopics({ log }: Connection, topics: readonly TopicBase[], partitions: number): Promise<void> {
  const found = await log.describe(topics.map(({ name }) => name));
  for (const topic of topics) {
    const info = found.get(topic.name);
    if (!info) throw missingTopic(topic.name);
    if (fitsDeployment(topic, info.partitions, partitions)) continue;
    const wanted = partitionCount(topic, partitions);
    const message = `${topic.name} has ${info.partitions} partitions, and must have ${wanted}; see "stockline restore --help"`;
    throw misconfigured(message);
  }
}
