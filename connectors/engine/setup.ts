import type { ConnectorSettings } from '../../domain/settings';
import type { Variables } from '../../runtime/hosting/variables';
import type { Connection } from '../../runtime/service';
import type { DriverSession } from '../kit/driver';
import type { Marketplace } from '../marketplace/marketplace';
import type { OpenAccount } from '../marketplace/open-account';
import type { Transport } from '../marketplace/transport';
import type { Notes } from './notes';

/** One channel's connector, as the settings and the environment describe it. */
export type Setup = Readonly<{
  channel: string;
  marketplace: Marketplace;
  settings: ConnectorSettings;
  /** When the channel got its connector. Earlier rejections were another program's to handle. */
  connectedSince: number;
  /** When the mode last changed. Rejections from before it became `live` are left to a person. */
  modeSince: number;
  /** The channel has left the settings, so all that is left to do is to push its zeros and book its last orders. */
  removed: boolean;
  variables: Variables;
  transport: Transport;
  acceptLostInput: boolean;
}>;

/** What the parts of the engine share, for one session. */
export type Engine = OpenAccount &
  Readonly<{
    setup: Setup;
    isLive: boolean;
    connection: Connection;
    session: DriverSession;
    notes: Notes;
    /** For the status; times are in epoch milliseconds. */
    activity: { lastPushAt: number | null; lastPullAt: number | null };
  }>;
