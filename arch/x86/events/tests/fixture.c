// SPDX-License-Identifier: GPL-2.0
#include <linux/mman.h>
#include <linux/seq_buf.h>
#include <linux/uaccess.h>

#include "fixture.h"

/* Retired branches, on both vendors. It takes a general-purpose counter. */
#define RAW_EVENT		0xc4
#define SAMPLE_PERIOD		100003
#define DESCRIPTION_SIZE	512
#define NMI_HANDLER_NAME	"lbr_test"

unsigned long lbr_user_code(struct kunit *test)
{
	return (unsigned long)test->priv;
}

int lbr_test_init(struct kunit *test)
{
	unsigned long code;

	memset(&lbr_script, 0, sizeof(lbr_script));

	code = kunit_vm_mmap(test, NULL, 0, PAGE_SIZE, PROT_READ | PROT_WRITE,
			     MAP_ANONYMOUS | MAP_PRIVATE, 0);
	if (!code || IS_ERR_VALUE(code))
		return -ENOMEM;
	test->priv = (void *)code;

	return copy_to_user((void __user *)code, lbr_code, LBR_CODE_SIZE) ? -EFAULT : 0;
}

void lbr_require(struct kunit *test, bool applies, const char *what)
{
	if (!applies)
		kunit_skip(test, "needs %s", what);
}

static void overflow_handler(struct perf_event *event, struct perf_sample_data *data,
			     struct pt_regs *regs)
{
	struct lbr_user *user = event->overflow_handler_context;
	struct perf_branch_stack *stack = data->br_stack;

	user->samples++;
	user->reserved = stack->nr;

	if (user->program)
		user->program(user);
	user->counting = lbr_model_counting();
	user->recording = lbr_model_recording();

	user->sample.nr = stack->nr;
	memcpy(user->sample.entries, stack->entries, flex_array_size(stack, entries, stack->nr));
	if (data->br_stack_cntr)
		memcpy(user->counts, data->br_stack_cntr, stack->nr * sizeof(u64));
}

KUNIT_DEFINE_ACTION_WRAPPER(release_event, perf_event_release_kernel, struct perf_event *);

static struct perf_event *keep_event(struct kunit *test, struct perf_event *event)
{
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, event);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, release_event, event), 0);

	return event;
}

static struct perf_event *keep_active_event(struct kunit *test, struct perf_event *event)
{
	KUNIT_ASSERT_EQ(test, keep_event(test, event)->state, PERF_EVENT_STATE_ACTIVE);
	return event;
}

static struct lbr_user *create_user(struct kunit *test, struct perf_event_attr *attr)
{
	struct lbr_user *user = kunit_kzalloc(test, sizeof(*user), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, user);

	attr->size = sizeof(*attr);
	attr->type = PERF_TYPE_RAW;
	attr->config = RAW_EVENT;
	attr->sample_period = SAMPLE_PERIOD;
	attr->sample_type = PERF_SAMPLE_BRANCH_STACK;
	/* With this, PEBS interrupts after each record. */
	attr->wakeup_events = 1;
	/* Only the system call fills in a default. */
	if (!attr->sample_max_stack)
		attr->sample_max_stack = MAX_LBR_ENTRIES;

	user->event = perf_event_create_kernel_counter(attr, 0, NULL, overflow_handler, user);
	return user;
}

struct lbr_user *__lbr_open(struct kunit *test, struct perf_event_attr *attr)
{
	struct lbr_user *user = create_user(test, attr);

	keep_active_event(test, user->event);
	return user;
}

struct lbr_user *lbr_open_rival(struct kunit *test, u64 filter)
{
	struct perf_event_attr attr = { .branch_sample_type = filter };
	struct lbr_user *user = create_user(test, &attr);

	keep_event(test, user->event);
	return user;
}

struct perf_event *lbr_open_bts(struct kunit *test)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_RAW,
		.config = RAW_EVENT,
		.sample_period = 1,
		.exclude_kernel = 1,
	};

	return keep_active_event(test,
				 perf_event_create_kernel_counter(&attr, 0, NULL, NULL, NULL));
}

void lbr_close(struct kunit *test, struct lbr_user *user)
{
	kunit_release_action(test, release_event, user->event);
}

void lbr_open_guest(struct kunit *test)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_RAW,
		.config = INTEL_FIXED_VLBR_EVENT,
		.sample_type = PERF_SAMPLE_BRANCH_STACK,
		.branch_sample_type = PERF_SAMPLE_BRANCH_CALL_STACK | PERF_SAMPLE_BRANCH_USER,
		.pinned = 1,
		.exclude_host = 1,
	};

	keep_active_event(test, perf_event_create_kernel_counter(&attr, -1, current, NULL, NULL));
}

static void remove_nmi_handler(void *unused)
{
	unregister_nmi_handler(NMI_LOCAL, NMI_HANDLER_NAME);
}

void lbr_add_nmi_handler(struct kunit *test, nmi_handler_t handler)
{
	static struct nmiaction action = {
		.list = LIST_HEAD_INIT(action.list),
		.name = NMI_HANDLER_NAME,
		.flags = NMI_FLAG_FIRST,
	};

	action.handler = handler;
	KUNIT_ASSERT_EQ(test, __register_nmi_handler(NMI_LOCAL, &action), 0);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, remove_nmi_handler, NULL), 0);
}

static void run(unsigned long code, unsigned int first, unsigned int last)
{
	for (unsigned int n = first; n <= last; n++)
		lbr_model_branch(code, n);
}

void lbr_run(unsigned int first, unsigned int last)
{
	run((unsigned long)lbr_code, first, last);
}

void lbr_run_user(struct kunit *test, unsigned int first, unsigned int last)
{
	run(lbr_user_code(test), first, last);
}

void lbr_enter_kernel(struct kunit *test, unsigned int n)
{
	lbr_model_cross(lbr_user_code(test), (unsigned long)lbr_code, n);
}

void lbr_exit_kernel(struct kunit *test, unsigned int n)
{
	lbr_model_cross((unsigned long)lbr_code, lbr_user_code(test), n);
}

void lbr_overflow(struct lbr_user *user)
{
	lbr_model_overflow(user->event->hw.idx);
}

void lbr_pmi(struct lbr_user *user)
{
	lbr_overflow(user);
	lbr_model_nmi();
}

void lbr_snapshot(struct lbr_branches *snapshot)
{
	snapshot->nr = static_call(perf_snapshot_branch_stack)(snapshot->entries, MAX_LBR_ENTRIES);
}

void lbr_snapshot_program(struct lbr_user *user)
{
	lbr_snapshot(&user->snapshot);
}

bool lbr_snapshot_with_pmi(struct lbr_branches *snapshot, struct lbr_user *user,
			   unsigned int step)
{
	bool nested;

	lbr_overflow(user);

	lbr_script.nmi_countdown = step;
	lbr_snapshot(snapshot);
	nested = !lbr_script.nmi_countdown;
	lbr_script.nmi_countdown = 0;
	if (!nested)
		lbr_model_nmi();

	return nested;
}

/* A branch has a prefix and a number. The other kinds of entry have only a name. */
struct label {
	const char	*name;
	int		number;
};

static u64 code_offset(struct kunit *test, u64 address)
{
	return address - (kernel_ip(address) ? (unsigned long)lbr_code : lbr_user_code(test));
}

static struct label label(struct kunit *test, const struct perf_branch_entry *entry)
{
	bool kernel = kernel_ip(entry->from);
	u64 offset = code_offset(test, entry->from);
	int n = offset / LBR_CODE_INSN_SIZE;

	if (!entry->from && !entry->to)
		return (struct label){ "empty", -1 };
	if (offset >= LBR_CODE_SIZE || code_offset(test, entry->to) != offset + LBR_CODE_INSN_SIZE)
		return (struct label){ "unknown", -1 };
	if (n == LBR_HANDLER_BRANCH)
		return (struct label){ "handler", -1 };
	if (kernel != kernel_ip(entry->to))
		return (struct label){ kernel ? "exit" : "enter", n };
	return (struct label){ kernel ? "" : "u", n };
}

static bool continues(struct label newer, struct label older)
{
	return !strcmp(newer.name, older.name) &&
	       (newer.number < 0 || newer.number == older.number + 1);
}

static char *alloc_description(struct kunit *test)
{
	char *text = kunit_kzalloc(test, DESCRIPTION_SIZE, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, text);
	return text;
}

const char *lbr_describe(struct kunit *test, const struct lbr_branches *branches)
{
	unsigned int start, end;
	struct seq_buf text;

	seq_buf_init(&text, alloc_description(test), DESCRIPTION_SIZE);

	for (start = 0; start < branches->nr; start = end) {
		struct label first = label(test, &branches->entries[start]), last = first;

		for (end = start + 1; end < branches->nr; end++) {
			struct label next = label(test, &branches->entries[end]);

			if (!continues(last, next))
				break;
			last = next;
		}

		seq_buf_printf(&text, "%s%s", start ? " " : "", first.name);
		if (first.number < 0)
			seq_buf_printf(&text, "*%u", end - start);
		else if (first.number == last.number)
			seq_buf_printf(&text, "%d", first.number);
		else
			seq_buf_printf(&text, "%d..%s%d", first.number, last.name, last.number);
	}

	return seq_buf_str(&text);
}

const char *lbr_newest(struct kunit *test, unsigned int nr)
{
	char *text = alloc_description(test);

	snprintf(text, DESCRIPTION_SIZE, "%u..%u", LBR_MANY - 1, LBR_MANY - nr);
	return text;
}
