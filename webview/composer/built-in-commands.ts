import type { SlashCommand } from '../../src/protocol/messages.js';
import { t } from '../l10n.js';
import type { Page } from '../state/page.js';

/** Slash commands that act at once, and send nothing as a message. */
export function builtInCommands(page: Page): (SlashCommand & { run(): void })[] {
  return [
    {
      name: 'compact',
      description: t('Summarise the chat so far, to make room'),
      run: () => page.act('compact', {}),
    },
    { name: 'new', description: t('Start a new chat'), run: () => page.act('newChat', {}) },
    { name: 'history', description: t('Show earlier chats'), run: () => (page.screen.value = 'history') },
    {
      name: 'export',
      description: t('Save this chat as Markdown'),
      run: () => page.act('exportChat', { id: page.chatId.value ?? '' }),
    },
  ];
}
