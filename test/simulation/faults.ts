import { rmSync } from 'node:fs';
import { settingsWith } from '../audit/traffic/traffic';
import { harmDisk } from './disk-faults';
import { MOMENTS, REQUESTS, type Request, type Trap } from './network';
import type { Replica } from './replica';
import type { World } from './world';

const HOUR_MS = 3_600_000;
const YEAR_MS = 365 * 24 * HOUR_MS;
const MOST_SKEW_MS = 120_000;
const MOST_PROCESSES = 11;
/** After any other fault, a mailer may send a mail again. */
const GENTLE = /^(clean restart|scale|clock|slow|disk|files|stale|registry)/;

/** Breaks things in one world. Every fault ends by itself: what is killed starts again, and what is frozen thaws. */
export class Faults {
  private readonly menu: ((replica: Replica) => void)[];

  constructor(private readonly world: World) {
    const ofProcesses = [this.crash, this.freeze, this.stall, this.zombie, this.restart, this.scale];
    const ofNetworks = [this.cutOff, this.flake, this.slow, this.staleEnds, this.registryDown];
    const all = [...ofProcesses, ...ofNetworks, this.wipe, this.jump, this.skew, this.changeSettings];
    // Each seed leaves some kinds out, so that the rest meet each other more often.
    const chosen = all.filter(() => world.random.chance(0.6));
    if (world.checksClocks) chosen.push(this.yearAhead, this.yearAhead);
    this.menu = [...chosen, ...Array(1 + chosen.length).fill(this.trap)];
  }

  strike(): void {
    const { random, running } = this.world;
    // A replica that holds no partition has nothing to lose.
    const working = running.filter(({ log }) => log.memberships.some(({ tasks }) => tasks.length > 0));
    const victim = random.pick(working.length > 0 && random.chance(0.9) ? working : running);
    if (victim) random.pick(this.menu).call(this, victim);
  }

  disarm(): void {
    // A timer that was set by a fast clock falls due only when the right time has caught up with it.
    this.world.clock.wallMs += MOST_SKEW_MS;
    for (const { network, clock } of this.world.replicas) {
      network.traps = [];
      clock.skewMs = 0;
    }
  }

  /** Waits for one step of one kind of request, and strikes exactly there. */
  trapAt(replica: Replica, request: Request, moment: Trap['moment'], effect: 'lose' | 'crash' | 'freeze'): void {
    const spring = () => {
      this.note(`${effect} ${moment} ${request}`, replica);
      if (effect !== 'lose' && !replica.ended) this[effect](replica);
      return effect !== 'freeze';
    };
    replica.network.traps.push({ request, moment, spring });
  }

  private trap(replica: Replica): void {
    const { random } = this.world;
    const request = random.pick([...REQUESTS, 'commit', 'commit', 'commit', 'send', 'send'] as const);
    this.trapAt(replica, request, random.pick(MOMENTS), random.pick(['lose', 'crash', 'freeze'] as const));
    // Claims and fences happen only when partitions move.
    if (request === 'claim' || request === 'fence') this.zombie(replica);
  }

  private crash(replica: Replica): void {
    this.note('crash', replica);
    this.startAgain(replica, replica.kill());
  }

  private restart(replica: Replica): void {
    this.note('clean restart', replica);
    this.startAgain(replica, replica.stop());
  }

  private freeze(replica: Replica): void {
    if (replica.clock.frozen) return;
    this.note('freeze', replica);
    const { random } = this.world;
    const frozenMs = random.between(100, 2000);
    replica.clock.freeze();
    this.heal(frozenMs, () => replica.clock.thaw());
    if (random.chance(0.8)) this.heal(frozenMs * random.next(), () => replica.expire(random.between(0, 2500)));
  }

  /** Every replica of one service stops, and hours pass. */
  private stall(replica: Replica): void {
    this.note('stall for hours', replica);
    for (const { clock } of this.peersOf(replica)) {
      clock.freeze();
      this.heal(2500, () => clock.thaw());
    }
    this.heal(700, () => this.jump());
  }

  /** The group gives its partitions away, and it goes on working as if it had them. */
  private zombie(replica: Replica): void {
    this.note('zombie', replica);
    const unawareMs = this.world.random.between(0, 1500);
    replica.expire(unawareMs);
    this.heal(unawareMs, () => {});
  }

  private cutOff(replica: Replica): void {
    this.note('cut off', replica);
    replica.network.down = true;
    this.heal(this.world.random.between(50, 1000), () => replica.reconnect());
  }

  private flake(replica: Replica): void {
    this.harmNetworks('flaky network', replica, 800, { flakiness: 0.15 }, { flakiness: 0 });
  }

  private slow(replica: Replica): void {
    this.harmNetworks('slow network', replica, 1500, { extraDelayMs: 300 }, { extraDelayMs: 0 });
  }

  /** A journal's end matters when a partition moves. */
  private staleEnds(replica: Replica): void {
    this.harmNetworks('stale journal end', replica, 1500, { staleEnds: true }, { staleEnds: false });
    this.zombie(replica);
  }

  private registryDown(replica: Replica): void {
    this.harmNetworks('registry down', replica, 600, { registryDown: true }, { registryDown: false });
  }

  private harmNetworks(kind: string, replica: Replica, ms: number, harmed: object, healed: object): void {
    this.note(kind, replica);
    for (const { network } of this.peersOf(replica)) {
      Object.assign(network, harmed);
      this.heal(ms, () => Object.assign(network, healed));
    }
  }

  /** The running replicas of its services, itself included. */
  private peersOf({ services }: Replica): Replica[] {
    return this.world.running.filter((other) => other.services[0].name === services[0].name);
  }

  /** A second change follows so soon that it finds a restore under way. */
  private scale(replica: Replica): void {
    const { world } = this;
    const peers = () => this.peersOf(replica);
    const change = () => {
      if (peers().length > 1 && world.random.chance(0.6)) {
        const leaver = world.random.pick(peers());
        this.note('scale down', leaver);
        this.until(leaver.stop());
      } else if (world.running.length < MOST_PROCESSES) {
        this.note('scale up', replica);
        world.add(replica.services);
      }
    };
    change();
    this.heal(world.random.between(40, 250), change);
  }

  private wipe(replica: Replica): void {
    this.note('files deleted while open', replica);
    rmSync(replica.disk, { recursive: true, force: true });
  }

  private jump(): void {
    const ms = this.world.random.between(1, 3) * HOUR_MS;
    this.note('clock jump', { name: `${ms / HOUR_MS} h` });
    this.world.clock.wallMs += ms;
  }

  private skew(replica: Replica): void {
    this.note('clock set wrong', replica);
    replica.clock.skewMs = this.world.random.between(-MOST_SKEW_MS, MOST_SKEW_MS);
  }

  /** Every machine's clock, but not the brokers'. */
  private yearAhead(): void {
    this.note('clock a year ahead', { name: 'every process' });
    const wrongMs = this.world.random.between(300, 2000);
    for (const { clock } of this.world.running) {
      clock.skewMs = YEAR_MS;
      this.heal(wrongMs, () => Object.assign(clock, { skewMs: 0 }));
    }
  }

  private changeSettings(): void {
    const { world } = this;
    // They cannot be changed during an upgrade.
    if (world.formatLevel === 1) return;
    const outlet = 'outlet' in world.settings.channels || world.random.chance(0.5);
    const minUnits = world.random.between(0, 3);
    this.note('settings changed', { name: JSON.stringify({ minUnits, outlet }) });
    const { channels, buffer } = settingsWith({ minUnits, outlet });
    this.until(world.apply({ ...world.settings, channels, buffer }));
  }

  private startAgain(replica: Replica, ended: Promise<void>): void {
    const { world } = this;
    const restart = () => {
      if (world.random.chance(0.5)) this.note(`disk ${harmDisk(replica.disk, world.random)}`, replica);
      world.restart(replica);
    };
    this.until(ended.then(() => this.heal(world.random.between(0, 800), restart)));
  }

  private heal(ms: number, action: () => void): void {
    this.until(new Promise<void>((resolve) => this.world.after(Math.round(ms), resolve)).then(action));
  }

  private until(ended: Promise<unknown>): void {
    this.world.unhealed++;
    void ended.finally(() => this.world.unhealed--);
  }

  private note(kind: string, { name }: { name: string }): void {
    this.world.tally(kind, name);
    if (name.includes('mailer') && !GENTLE.test(kind)) this.world.outside.mailMayRepeat = true;
  }
}
