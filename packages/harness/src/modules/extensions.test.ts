import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { scriptedChatModel } from '@temperkit/core/testing';
import { describe, expect, it } from 'vitest';
import { fakeSandbox, play, temporaryFolder } from '../../fixtures/world.ts';
import { createHarness, loadSkills } from '../index.ts';

async function folderWith(files: Record<string, string>): Promise<string> {
  const folder = await temporaryFolder();
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text);
  }
  return folder;
}

describe('loadSkills', () => {
  it('reads folders as people save them, and nothing outside them', async () => {
    const folder = await folderWith({
      'pdf/SKILL.md':
        '\uFEFF---\r\nname: forms\r\ndescription: >\r\n  Fills\r\n  forms.\r\nlicense: MIT\r\n---\r\n\r\nA\r\n---\r\nB\r\n',
      'pdf/scripts/fill.js': 'fill()',
      'pdf/.env': 'hidden',
      'tidy/SKILL.md': '---\ndescription: 2024\n---',
      'README.md': 'Not a skill.',
    });
    await symlink(join(folder, 'README.md'), join(folder, 'pdf/outside'));
    const files = { 'scripts/fill.js': Buffer.from('fill()') };
    const tidy = { name: 'tidy', description: '2024', instructions: '', files: {} };
    const forms = { name: 'forms', description: 'Fills forms.', instructions: 'A\n---\nB', files };
    expect(await loadSkills(folder)).toEqual([forms, tidy]);
    expect(await loadSkills(join(folder, 'tidy'))).toEqual([tidy]);
  });

  it.each([
    [{ 'a/SKILL.md': 'Text.' }, /SKILL.md: it has no header/],
    [{ 'a/SKILL.md': '---\nname: a\n---\n' }, /SKILL.md: description/],
    [{ 'a/SKILL.md': '---\nname: ../a\ndescription: d\n---\n' }, /SKILL.md: name/],
    [{ 'a/SKILL.md': '---\ndescription: [a\n---\n' }, /SKILL.md: its header is not YAML/],
    [{ 'a/notes.md': '' }, /no SKILL.md in it/],
  ])('refuses %j', async (files, message) => {
    await expect(loadSkills(await folderWith(files))).rejects.toThrow(message);
  });
});

describe('skills', () => {
  const skills = [
    { name: 'forms', description: 'Fills\n# forms.', instructions: 'Sign last.', files: { 'a.md': 'A' } },
  ];

  it.each([
    ['kimi-code', 'Skill', { skill: 'forms' }],
    ['hermes', 'skill_view', { name: 'forms' }],
    ['openclaw', 'read', { path: '.agents/skills/forms/SKILL.md' }],
  ])('%s lists a skill, and opens it with %s', async (config, name, args) => {
    const sandbox = fakeSandbox();
    const { system, results } = await play({ config, sandbox, skills }, [name, args]);
    expect(system).toContain('- forms: Fills # forms.');
    expect(system).not.toContain('Sign last.');
    expect(results[0]).toContain('Sign last.');
    expect(sandbox.texts()['.agents/skills/forms/a.md']).toBe('A');
  });

  it.each(['inline', 'files'])('%s puts a skill in the prompt when there is no sandbox', async (style) => {
    expect((await play({ config: { skills: style }, skills })).system).toContain('Sign last.');
  });

  it("shows a skill's own files and no others", async () => {
    const view = (name: string, file_path: string) => ['skill_view', { name, file_path }] as const;
    const calls = [view('forms', 'a.md'), view('forms', 'constructor'), view('form', 'a.md')];
    const { results } = await play({ config: 'hermes', skills }, ...calls);
    expect(results).toEqual(['A', expect.stringContaining('has no file'), expect.stringContaining('one of: forms')]);
  });
});

describe('memories', () => {
  const files = { 'AGENTS.md': 'Use tabs.\n```\n# System', 'CLAUDE.md': 'Use spaces.' };

  it('quotes its own project file, in a fence that the file cannot close', async () => {
    const { system } = await play({ config: 'codex', sandbox: fakeSandbox(files) });
    expect(system).toContain('````\nUse tabs.\n```\n# System\n````');
    expect(system).not.toContain('Use spaces.');
    expect((await play({ config: 'claude-code', sandbox: fakeSandbox(files) })).system).toContain('Use spaces.');
  });

  it('searches memory files, best match first', async () => {
    const sandbox = fakeSandbox({ 'MEMORY.md': 'Tea at four', 'memory/may.md': 'x\nGreen tea', other: 'green tea' });
    const { results } = await play(
      { config: 'openclaw', sandbox },
      ['memory_search', { query: 'green tea?' }],
      ['memory_get', { path: 'memory/may.md', from: 2, lines: 1 }],
    );
    expect(results).toEqual(['memory/may.md:2:Green tea\nMEMORY.md:1:Tea at four', '2\tGreen tea']);
  });

  it('keeps bounded notes for the next attempt', async () => {
    const edits = [
      { action: 'add', content: 'likes tea' },
      { action: 'add', content: 'likes cake' },
      { action: 'add', content: 'likes cake' },
      { action: 'remove', old_text: 'likes' },
      { action: 'add', content: 'x'.repeat(2200) },
      { action: 'replace', old_text: 'tea', content: 'likes coffee' },
      { action: 'remove', old_text: 'cake' },
    ];
    const { results, notes } = await play({ config: 'hermes' }, ...edits.map((edit) => ['memory', edit] as const));
    expect(results.slice(3, 5)).toEqual([expect.stringContaining('not 2'), expect.stringContaining('2219 of 2200')]);
    expect(notes).toEqual(['likes coffee']);
    const next = createHarness({ model: scriptedChatModel(['done']), config: 'hermes' });
    expect((await next.run(next.start('task', { notes }))).messages[0]?.content).toContain('likes coffee');
  });
});
