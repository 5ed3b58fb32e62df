import { userInfo } from 'node:os';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { type Edge, type LocalTime, parseGivenTime } from '../domain/local-time';

export type JsonFlag = Readonly<{ json?: boolean }>;

/** A timer that is set for longer would fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Parses an option's time. By the time that the action runs, a local one is in epoch milliseconds too. */
function timeOptionAt(edge: Edge): (text: string) => number | LocalTime {
  return (text) => {
    const time = parseGivenTime(text.trim(), edge);
    if (time !== null) return time;
    throw new InvalidArgumentError(
      'Give a real date or time, such as 2026-03-01, 2026-03-01T09:30 or, with its offset, 2026-03-01T10:30+01:00.',
    );
  };
}

export const timeOption = timeOptionAt('start');
/** For the end of a period, which takes in the whole of a plain date. */
export const endOption = timeOptionAt('end');
/** For a balance, which on a plain date is that at the close of the day. */
export const closeOption = timeOptionAt('last');

export function countOption(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number, 0 or more.');
}

export function nameOption(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('Give a name.');
  return text.trim();
}

export function encodingOption(label: string): string {
  try {
    return new TextDecoder(label).encoding;
  } catch {
    throw new InvalidArgumentError('Give an encoding such as windows-1252, windows-1250, gb18030 or utf-16le.');
  }
}

export function decimalOption(): Option {
  return new Option('--decimal <mark>', 'the decimal mark, which settles 1.234').choices(['point', 'comma']);
}

export function timeoutMs(seconds: number): number {
  return Math.min(seconds * 1000, LONGEST_TIMER_MS);
}

/** Adds the options that every repair is booked with. */
export function signed(repair: Command): Command {
  return repair
    .requiredOption('--reason <text>', 'why, for the record')
    .requiredOption('--by <name>', 'who asks for it', loginName())
    .option('--json', 'print JSON');
}

/** The same for a command that scripts run unattended, and that therefore insists on neither. */
export function optionallySigned(action: Command): Command {
  return action.option('--reason <text>', 'why, for the record').option('--by <name>', 'who asks for it', loginName());
}

/** Containers and schedulers often set no variable for it, and a container's user may have no name at all. */
function loginName(): string | undefined {
  try {
    return process.env.USER || userInfo().username;
  } catch {
    return undefined;
  }
}
