// SPDX-License-Identifier: GPL-2.0
/* /dev/minipmu: requests are copied in and checked here, and answers copied out. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "chardev.h"
#include "claim.h"
#include "compat.h"
#include "config.h"
#include "hooks.h"
#include "meter.h"
#include "regions.h"
#include "stack.h"

/* An offset only names a ring. This step keeps them aligned for any cache. */
#define MP_RING_OFFSET_SHIFT 18

/* Pairs with the cmpxchg() in mp_ioctl_config(). NULL until then. */
#define mp_file_meter(file) ((struct mp_meter *)smp_load_acquire(&(file)->private_data))

static bool mp_cpu_exists(u32 cpu)
{
	return cpu < nr_cpu_ids && cpu_possible(cpu);
}

/* For the structures in which the caller sets a leading CPU number and nothing else. */
static int mp_copy_question(void *question, const void __user *from, size_t size)
{
	if (copy_from_user(question, from, size))
		return -EFAULT;
	return memchr_inv(question + sizeof(u32), 0, size - sizeof(u32)) ? -EINVAL : 0;
}

static int mp_copy_answer(void __user *to, const void *answer, size_t size)
{
	return copy_to_user(to, answer, size) ? -EFAULT : 0;
}

static int mp_ioctl_info(void __user *arg)
{
	const struct mp_caller caller = mp_access_caller();
	struct minipmu_info info = {
		.abi_version = MINIPMU_ABI_VERSION,
		.flags = (MP_HOOKS_EXIST ? MINIPMU_INFO_THREADS : 0) |
			 (MP_REGIONS_FLAG ? MINIPMU_INFO_REGIONS : 0) |
			 (caller.privileged ? MINIPMU_INFO_PRIVILEGED : 0) |
			 (mp_access_sees_kernel(&caller) ? MINIPMU_INFO_KERNEL_ADDRESSES : 0),
		.nr_cpus = nr_cpu_ids,
		.max_sample_rate_hz = MP_SAMPLER_MAX_RATE_HZ,
		.max_ring_bytes = MP_RING_MAX_BYTES,
		.max_stack_bytes = MP_STACK_MAX_BYTES,
		.max_threads = MP_TARGET_MAX_THREADS,
		.max_meters = MP_TARGET_MAX_METERS,
		.max_user_bytes = mp_access_quota(),
	};

	return mp_copy_answer(arg, &info, sizeof(info));
}

static int mp_ioctl_core(void __user *arg)
{
	struct minipmu_core info;
	int err;

	err = mp_copy_question(&info, arg, sizeof(info));
	if (err)
		return err;
	if (!mp_cpu_exists(info.cpu))
		return -ENXIO;
	return mp_claim_describe(&info, mp_access_caller().privileged) ?:
	       mp_copy_answer(arg, &info, sizeof(info));
}

static noinline int mp_ioctl_config(struct file *file, void __user *arg)
{
	const struct mp_caller caller = mp_access_caller();
	struct minipmu_config config;
	struct mp_meter *meter;

	if (mp_file_meter(file))
		return -EALREADY;
	if (copy_from_user(&config, arg, sizeof(config)))
		return -EFAULT;
	meter = mp_meter_create(&config, &caller);
	if (IS_ERR(meter))
		return PTR_ERR(meter);
	if (!cmpxchg(&file->private_data, NULL, meter))
		return 0;
	mp_meter_destroy(meter);
	return -EALREADY;
}

static int mp_ioctl_add(struct mp_meter *meter, enum minipmu_scope scope, void __user *arg)
{
	u32 known_flags = scope == MINIPMU_SCOPE_THREADS ? MINIPMU_TARGET_ON_EXEC : 0;
	struct minipmu_target target;

	if (copy_from_user(&target, arg, sizeof(target)))
		return -EFAULT;
	if (meter->config.scope != scope || target.flags & ~known_flags ||
	    !mp_config_is_zero(target.reserved))
		return -EINVAL;
	if (scope == MINIPMU_SCOPE_THREADS)
		return mp_meter_add_thread(meter, &target);
	return mp_cpu_exists(target.id) ? mp_meter_add_cpu(meter, target.id) : -ENXIO;
}

static noinline int mp_ioctl_read(struct mp_meter *meter, void __user *arg)
{
	struct minipmu_result result;
	int err;

	err = mp_copy_question(&result, arg, sizeof(result));
	if (err)
		return err;
	if (result.cpu != MINIPMU_ALL_CPUS && !mp_cpu_exists(result.cpu))
		return -ENXIO;
	mp_meter_read(meter, &result);
	return mp_copy_answer(arg, &result, sizeof(result));
}

static noinline int mp_ioctl_counts(struct mp_meter *meter, void __user *arg, size_t size)
{
	struct minipmu_result result = { .cpu = MINIPMU_ALL_CPUS };

	if (!size || size % sizeof(u64) || size > meter->config.nr_events * sizeof(u64))
		return -EINVAL;
	mp_meter_read(meter, &result);
	return mp_copy_answer(arg, result.counts, min(size, sizeof(result.counts))) ?:
	       result.status;
}

/* The ring of a CPU that exists, if the meter has one there. */
static struct minipmu_ring *mp_ring_of(struct mp_meter *meter, unsigned int cpu)
{
	/* Pairs with mp_ring_init(). */
	return smp_load_acquire(&mp_meter_ring(meter, cpu)->control);
}

static int mp_ioctl_ring(struct mp_meter *meter, void __user *arg)
{
	struct minipmu_ring_info info;
	int err;

	err = mp_copy_question(&info, arg, sizeof(info));
	if (err)
		return err;
	if (!mp_meter_samples(meter))
		return -ENODATA;
	if (!mp_cpu_exists(info.cpu) || !mp_ring_of(meter, info.cpu))
		return -ENXIO;
	info.mmap_bytes = PAGE_SIZE + meter->config.sampling.ring_bytes;
	info.mmap_offset = (u64)(info.cpu + 1) << MP_RING_OFFSET_SHIFT;
	return mp_copy_answer(arg, &info, sizeof(info));
}

static int mp_ioctl_usage(struct mp_meter *meter, void __user *arg)
{
	struct minipmu_usage usage;

	mp_target_usage(&meter->target, &usage);
	return mp_copy_answer(arg, &usage, sizeof(usage));
}

static int mp_ioctl_control(struct mp_meter *meter, unsigned int cmd, void __user *arg)
{
	if (arg)
		return -EINVAL;
	if (cmd == MINIPMU_IOC_RESET)
		mp_meter_reset(meter);
	else
		mp_meter_set_started(meter, cmd == MINIPMU_IOC_START);
	return 0;
}

static noinline long mp_ioctl_any(struct file *file, unsigned int cmd, void __user *arg)
{
	struct mp_meter *meter = mp_file_meter(file);

	if ((cmd & ~IOCSIZE_MASK) == MINIPMU_IOC_COUNTS(0))
		return meter ? mp_ioctl_counts(meter, arg, _IOC_SIZE(cmd)) : -EBADFD;

	switch (cmd) {
	case MINIPMU_IOC_INFO:
		return mp_ioctl_info(arg);
	case MINIPMU_IOC_CORE:
		return mp_ioctl_core(arg);
	case MINIPMU_IOC_CONFIG:
		return mp_ioctl_config(file, arg);
	case MINIPMU_IOC_ADD_THREAD:
		return meter ? mp_ioctl_add(meter, MINIPMU_SCOPE_THREADS, arg) : -EBADFD;
	case MINIPMU_IOC_ADD_CPU:
		return meter ? mp_ioctl_add(meter, MINIPMU_SCOPE_CPUS, arg) : -EBADFD;
	case MINIPMU_IOC_START:
	case MINIPMU_IOC_STOP:
	case MINIPMU_IOC_RESET:
		return meter ? mp_ioctl_control(meter, cmd, arg) : -EBADFD;
	case MINIPMU_IOC_READ:
		return meter ? mp_ioctl_read(meter, arg) : -EBADFD;
	case MINIPMU_IOC_RING:
		return meter ? mp_ioctl_ring(meter, arg) : -EBADFD;
	case MINIPMU_IOC_USAGE:
		return meter ? mp_ioctl_usage(meter, arg) : -EBADFD;
	}
	return mp_tamper_ioctl(cmd, (unsigned long)arg);
}

/* A thread reading its own counts is the call whose cost matters, so it comes first. */
static long mp_chardev_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	/* The number of counts, less one; huge for any other request. */
	u32 last = ror32(cmd - MINIPMU_IOC_COUNTS(1), _IOC_SIZESHIFT + ilog2(sizeof(u64)));
	struct mp_meter *meter = mp_file_meter(file);

	if (meter && last < meter->config.nr_events &&
	    mp_seat_read_own(&meter->target.seating, (u64 __user *)arg, last + 1))
		return 0;
	return mp_ioctl_any(file, cmd, (void __user *)arg);
}

static int mp_chardev_check_vma(const struct vm_area_struct *vma, const void *memory, size_t bytes)
{
	if (!memory)
		return -ENXIO;
	return vma->vm_end - vma->vm_start == bytes && vma->vm_flags & VM_MAYSHARE ? 0 : -EINVAL;
}

static int mp_chardev_map_page(struct mp_meter *meter, struct vm_area_struct *vma)
{
	struct minipmu_page *page = meter->target.seating.direct.page;

	if (vma->vm_flags & VM_WRITE)
		return -EACCES;
	vm_flags_mod(vma, VM_DONTEXPAND | VM_DONTDUMP, VM_MAYWRITE);
	if (meter->config.flags & MP_REGIONS_FLAG)
		return mp_regions_mmap(vma);
	return mp_chardev_check_vma(vma, page, PAGE_SIZE) ?:
	       vm_insert_page(vma, vma->vm_start, virt_to_page(page));
}

static int mp_chardev_map_ring(struct mp_meter *meter, struct vm_area_struct *vma)
{
	const unsigned long step = BIT(MP_RING_OFFSET_SHIFT - PAGE_SHIFT);
	unsigned long cpu = vma->vm_pgoff / step - 1;
	struct minipmu_ring *ring = NULL;

	if (!(vma->vm_pgoff % step) && cpu < nr_cpu_ids && cpu_possible(cpu))
		ring = mp_ring_of(meter, cpu);
	return mp_chardev_check_vma(vma, ring, PAGE_SIZE + meter->config.sampling.ring_bytes) ?:
	       remap_vmalloc_range(vma, ring, 0);
}

/* A mapping holds the file, so the memory outlives it. */
static int mp_chardev_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct mp_meter *meter = mp_file_meter(file);

	if (!meter)
		return -EBADFD;
	return vma->vm_pgoff ? mp_chardev_map_ring(meter, vma) : mp_chardev_map_page(meter, vma);
}

static __poll_t mp_chardev_poll(struct file *file, poll_table *table)
{
	struct mp_meter *meter = mp_file_meter(file);
	__poll_t events = 0;
	unsigned int cpu;

	if (!meter)
		return EPOLLERR;
	poll_wait(file, &meter->recorder.wait, table);
	/* Pairs with mp_record_wake(). */
	smp_mb();

	if (mp_meter_samples(meter))
		for_each_possible_cpu(cpu)
			if (mp_ring_wants_reading(mp_meter_ring(meter, cpu),
						  meter->config.sampling.wakeup_bytes))
				events |= EPOLLIN | EPOLLRDNORM;
	if (meter->recorder.news && mp_news_wants_reading(meter->recorder.news))
		events |= EPOLLIN | EPOLLRDNORM;
	if (READ_ONCE(meter->target.pool_used) && !READ_ONCE(meter->target.nr_threads))
		events |= EPOLLHUP;
	return events;
}

static ssize_t mp_chardev_read(struct file *file, char __user *to, size_t room, loff_t *unused)
{
	struct mp_meter *meter = mp_file_meter(file);

	return meter && meter->recorder.news ? mp_news_read(meter->recorder.news, to, room) :
					       -EINVAL;
}

static int mp_chardev_open(struct inode *inode, struct file *file)
{
	file->private_data = NULL;
	return nonseekable_open(inode, file);
}

static int mp_chardev_release(struct inode *inode, struct file *file)
{
	if (file->private_data)
		mp_meter_destroy(file->private_data);
	return 0;
}

static const struct file_operations mp_chardev_fops = {
	.owner = THIS_MODULE,
	.open = mp_chardev_open,
	.release = mp_chardev_release,
	.unlocked_ioctl = mp_chardev_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.read = mp_chardev_read,
	.mmap = mp_chardev_mmap,
	.poll = mp_chardev_poll,
};

static struct miscdevice mp_chardev_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &mp_chardev_fops,
	.mode = 0600,
};

int mp_chardev_init(void)
{
	int err = mp_meter_init();

	if (err)
		return err;
	err = misc_register(&mp_chardev_device);
	if (err)
		mp_meter_exit();
	return err;
}

void mp_chardev_exit(void)
{
	misc_deregister(&mp_chardev_device);
	mp_meter_exit();
}
