import { FORMAT_LEVEL } from '../../codec/format-level';
import { messageOf, StocklineError } from '../../errors';
import { systemClock, Wakeup } from '../../time/clock';
import type { CommittedOffset, GroupSpec, Membership, TopicPartition } from '../log';
import type { Cluster, Coordinator } from './cluster';
import { REQUEST_TIMEOUT_MS } from './connections';
import { Attempts, Code, isRefusal } from './failures';
import { assignmentsFor, decodeAssignment, encodeSubscription, PROTOCOL_NAME, PROTOCOL_TYPE } from './group-protocol';
import { type Joined, joinGroupRequest } from './kafkajs';
import { offsetCommitRequest } from './offset-requests';
import { StandbyState } from './standby-state';
import { TaskHolder } from './task-holder';

/** The least that a broker allows by default. A killed replica's partitions wait this long. */
const SESSION_TIMEOUT_MS = 6000;
const REBALANCE_TIMEOUT_MS = 30_000;
const HEARTBEAT_MS = 1000;
/** A member learns that another has gone only from a heartbeat, so one with standbys sends them more often. */
const STANDBY_HEARTBEAT_MS = 200;
/** While a task is between owners, so that the second round starts as soon as it is let go. */
const HAND_OVER_HEARTBEAT_MS = 50;
const HEARTBEAT_TIMEOUT_MS = 2000;
const RETRY_MS = 250;
const LEAVE_TIMEOUT_MS = 2000;
const NO_GENERATION = -1;

/**
 * A cooperative member of a classic consumer group: it keeps its tasks through a rebalance, and joins again when it
 * has let one go. Joining, heartbeats and the owner's `onTasks` run apart, so that none of them waits for another.
 */
export class KafkaMembership implements Membership {
  private readonly coordinator: Coordinator;
  private readonly topics: readonly string[];
  private readonly holder: TaskHolder;
  private readonly rejoin = new Wakeup(systemClock);
  private readonly heartbeatDue = new Wakeup(systemClock);
  private memberId = '';
  private generation = NO_GENERATION;
  private stable = true;
  /** The tasks that the group last heard this member call its own. */
  private claimed: readonly number[] = [];
  private lastGiven: readonly number[] = [];
  private readonly standbys = new StandbyState();
  private joining: Promise<void> | null = null;
  private mustJoin = true;
  private aliveUntil = 0;
  private watchdog: NodeJS.Timeout | undefined;
  private leaving: Promise<void> | null = null;
  private left = false;

  constructor(
    private readonly cluster: Cluster,
    private readonly spec: GroupSpec,
  ) {
    const { prefix } = cluster.options;
    this.coordinator = { kind: 'group', id: prefix + spec.group };
    this.topics = spec.topics.map((topic) => prefix + topic);
    this.holder = new TaskHolder(
      (tasks, standbys) => spec.onTasks(tasks, standbys),
      (error) => cluster.options.logger.error({ group: spec.group, cause: messageOf(error) }, 'Changing tasks failed'),
    );
    void this.keepJoined();
    void this.keepBeating();
  }

  get joined(): boolean {
    return this.generation !== NO_GENERATION && performance.now() < this.aliveUntil;
  }

  confirm(): Promise<boolean> {
    return this.cluster.retry(`ask group ${this.coordinator.id}`, async () => {
      if (this.joined) await this.heartbeat('admin');
      return this.joined;
    });
  }

  async commitOffsets(progress: readonly (TopicPartition & CommittedOffset)[]): Promise<void> {
    const { prefix } = this.cluster.options;
    const offsets = progress.map((each) => ({ ...each, topic: prefix + each.topic }));
    await this.cluster.retry(`store the progress of group ${this.coordinator.id}`, async () => {
      if (!this.joined)
        throw new StocklineError('unavailable', `This is not now a member of group ${this.coordinator.id}`);
      const request = offsetCommitRequest({ ...this.identity(), generation: this.generation }, offsets);
      await this.cluster.atCoordinator(this.coordinator, 'admin', (connection) => connection.send(request));
    });
  }

  reportCaughtUp(standbys: readonly number[]): void {
    this.standbys.caughtUp = standbys;
  }

  leave(): Promise<void> {
    this.leaving ??= this.depart();
    return this.leaving;
  }

  private identity(): { groupId: string; memberId: string } {
    return { groupId: this.coordinator.id, memberId: this.memberId };
  }

  private async keepJoined(): Promise<void> {
    let attempts: Attempts | null = null;
    while (!this.left) {
      if (!this.mustJoin) {
        await this.rejoin.wait(REBALANCE_TIMEOUT_MS);
        continue;
      }
      this.joining = this.join();
      const failure = await this.joining.then(
        () => null,
        (error: unknown) => error,
      );
      this.joining = null;
      if (!failure) attempts = null;
      else if (isRefusal(failure, Code.unknownMember)) this.forget();
      else if (!this.left && !isRefusal(failure, Code.rebalancing, Code.illegalGeneration)) {
        attempts ??= new Attempts(`join group ${this.coordinator.id}`);
        const next = attempts.after(failure, Number.POSITIVE_INFINITY);
        // No caller waits for a join, so even a refusal is tried again: an operator may grant the ACL meanwhile.
        const [cause, delayMs] = typeof next === 'number' ? [failure, next] : [next, HEARTBEAT_MS];
        if (cause === next || attempts.lasting)
          this.cluster.warn(`Group ${this.coordinator.id} is not joined yet`, cause);
        await this.rejoin.wait(delayMs);
      }
    }
  }

  private async join(): Promise<void> {
    // After a lapse the tasks may have new owners, and must not be claimed.
    if (this.generation === NO_GENERATION) await this.holder.quiet;
    if (this.left) return;
    this.claimed = this.holder.held;
    const round = await this.enter();
    if (!round) return;
    const groupAssignment = round.leaderId === this.memberId ? await this.assign(round) : [];
    const request = { ...this.identity(), generationId: round.generationId, groupAssignment };
    const sentAt = performance.now();
    const { memberAssignment } = await this.cluster.atCoordinator(this.coordinator, 'poll', ({ broker }) =>
      broker.syncGroup(request),
    );
    // The process may have been paused for so long that this answer is no longer true.
    if (this.left || performance.now() >= sentAt + SESSION_TIMEOUT_MS) return;
    const assignment = decodeAssignment(memberAssignment);
    this.generation = round.generationId;
    this.stable = assignment.stable;
    this.mustJoin = false;
    this.extendSession(sentAt);
    this.standbys.tasks = assignment.standbys;
    this.heartbeatDue.trigger();
    if (!this.leaving) void this.accept(assignment.tasks);
  }

  /** Answers null when the coordinator has only given this member its id. */
  private enter(): Promise<Joined | null> {
    const { address, preferred, standbyReplicas } = this.spec;
    const subscription = {
      address,
      formatLevel: FORMAT_LEVEL,
      owned: [...this.claimed],
      preferred: [...new Set([...this.lastGiven, ...preferred])],
      standby: standbyReplicas === undefined ? undefined : this.standbys.report(standbyReplicas),
    };
    const request = joinGroupRequest({
      ...this.identity(),
      sessionTimeout: SESSION_TIMEOUT_MS,
      rebalanceTimeout: REBALANCE_TIMEOUT_MS,
      protocolType: PROTOCOL_TYPE,
      groupProtocols: [{ name: PROTOCOL_NAME, metadata: encodeSubscription(this.topics, subscription) }],
    });
    const takeId = (error: { memberId?: string }): null => {
      if (!error.memberId) throw error;
      this.memberId = error.memberId;
      return null;
    };
    const timeoutMs = REBALANCE_TIMEOUT_MS + REQUEST_TIMEOUT_MS;
    return this.cluster.atCoordinator(
      this.coordinator,
      'poll',
      (to) => to.channel.send(request).catch(takeId),
      timeoutMs,
    );
  }

  private async assign({ members }: Joined): Promise<ReturnType<typeof assignmentsFor>> {
    const { topics } = await this.cluster.refresh(this.topics);
    const ours = topics.filter(({ name }) => this.topics.includes(name));
    return assignmentsFor(members, this.spec.tasks, new Map(ours.map(({ name, leaders }) => [name, leaders.length])));
  }

  private async accept(tasks: readonly number[]): Promise<void> {
    this.lastGiven = tasks;
    await this.holder.give(tasks, this.standbys.tasks);
    // A join that is under way may still name what was just let go. Its own assignment is checked in turn.
    const { held } = this.holder;
    if (this.claimed.some((task) => !held.includes(task))) this.requestJoin();
  }

  private requestJoin(): void {
    this.mustJoin = true;
    this.rejoin.trigger();
  }

  private async keepBeating(): Promise<void> {
    for (let delayMs = HEARTBEAT_MS; !this.left; ) {
      await this.heartbeatDue.wait(delayMs);
      delayMs = this.standbys.tasks.length > 0 ? STANDBY_HEARTBEAT_MS : HEARTBEAT_MS;
      if (!this.stable) delayMs = HAND_OVER_HEARTBEAT_MS;
      if (!this.joined) continue;
      if (this.standbys.hasNews && !this.leaving) this.requestJoin();
      await this.heartbeat('heartbeat').catch((error: unknown) => {
        this.cluster.warn(`A heartbeat to group ${this.coordinator.id} failed`, error);
        delayMs = RETRY_MS;
      });
    }
  }

  private async heartbeat(purpose: 'heartbeat' | 'admin'): Promise<void> {
    const request = { ...this.identity(), groupGenerationId: this.generation };
    const sentAt = performance.now();
    try {
      await this.cluster.atCoordinator(
        this.coordinator,
        purpose,
        (to) => to.broker.heartbeat(request),
        HEARTBEAT_TIMEOUT_MS,
      );
    } catch (error) {
      if (!isRefusal(error, Code.unknownMember, Code.rebalancing, Code.illegalGeneration)) throw error;
      if (request.memberId !== this.memberId || request.groupGenerationId !== this.generation) return;
      if (error.code === Code.unknownMember) return this.forget();
      this.requestJoin();
      // The coordinator does not count a heartbeat from an earlier generation.
      if (error.code === Code.illegalGeneration) return;
    }
    if (this.joined) this.extendSession(sentAt);
  }

  /** The coordinator's own clock started later than `from`, so this member gives up before it is given up. */
  private extendSession(from: number): void {
    this.aliveUntil = Math.max(this.aliveUntil, from + SESSION_TIMEOUT_MS);
    clearTimeout(this.watchdog);
    this.watchdog = setTimeout(() => this.lapse(), this.aliveUntil - performance.now());
  }

  private forget(): void {
    this.memberId = '';
    this.lapse();
  }

  private lapse(): void {
    clearTimeout(this.watchdog);
    if (this.generation === NO_GENERATION) return;
    this.generation = NO_GENERATION;
    if (this.leaving) return;
    this.cluster.options.logger.warn(
      { group: this.coordinator.id },
      'The group session lapsed, so all tasks are given up',
    );
    // Its state stays open, so that it can take over again without a restore.
    this.standbys.tasks = [...new Set([...this.lastGiven, ...this.standbys.tasks])];
    void this.holder.give([], this.standbys.tasks);
    this.requestJoin();
  }

  /** Heartbeats and rebalances go on until the tasks are let go, so that their last progress can be stored. */
  private async depart(): Promise<void> {
    await this.holder.give([], []);
    this.left = true;
    this.generation = NO_GENERATION;
    clearTimeout(this.watchdog);
    this.rejoin.trigger();
    this.heartbeatDue.trigger();
    const deadline = new Wakeup(systemClock);
    void this.signOff().finally(deadline.trigger);
    await deadline.wait(LEAVE_TIMEOUT_MS);
  }

  private async signOff(): Promise<void> {
    // The group would wait a whole session for a member that was given an id and never used it.
    if (!this.memberId) await this.joining?.catch(() => {});
    if (!this.memberId) return;
    const leave = (): Promise<unknown> =>
      this.cluster.atCoordinator(this.coordinator, 'heartbeat', ({ broker }) => broker.leaveGroup(this.identity()));
    // If this fails, the session runs out instead.
    await this.cluster.retry(`leave group ${this.coordinator.id}`, leave, LEAVE_TIMEOUT_MS).catch(() => {});
  }
}
