import type { VNode } from 'preact';
import { Store, useStore } from './store';

const SHOWN_MS = 8000;

const shown = new Store<Readonly<{ text: string; tone: string }> | null>(null);

export function toast(text: string, tone: 'good' | 'bad' = 'good'): void {
  const note = { text, tone };
  shown.set(note);
  setTimeout(() => shown.value === note && shown.set(null), SHOWN_MS);
}

export function Toasts(): VNode {
  const note = useStore(shown);
  return <div role="status">{note && <p class={`toast ${note.tone}`}>{note.text}</p>}</div>;
}
