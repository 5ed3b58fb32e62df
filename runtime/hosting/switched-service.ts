import type { SettingsReader } from '../settings/settings-reader';

type Hosted = Readonly<Record<'stop' | 'abandon' | 'measure', () => Promise<void>>>;

/** Keeps a service running for as long as the settings ask for it. While they do not, nothing of it exists. */
export class SwitchedService<S> {
  private hosted: Hosted | null = null;
  private switching: Promise<void> = Promise.resolve();
  private ended = false;

  constructor(
    settings: SettingsReader<S>,
    isOn: (settings: S) => boolean,
    start: () => Promise<Hosted>,
    onFailure: (error: unknown) => void,
  ) {
    const follow = async (): Promise<void> => {
      if (this.ended) return;
      if (isOn(settings.current)) this.hosted ??= await start();
      else {
        await this.hosted?.stop();
        this.hosted = null;
      }
    };
    const changed = (): void => {
      this.switching = this.switching.then(follow).catch(onFailure);
    };
    settings.onChange(changed);
    changed();
  }

  async measure(): Promise<void> {
    await this.hosted?.measure();
  }

  async end(how: 'stop' | 'abandon'): Promise<void> {
    this.ended = true;
    await this.switching;
    await this.hosted?.[how]();
  }
}
