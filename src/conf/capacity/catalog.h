#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "conf/applicant.h"
#include "conf/capacity/arithmetic.h"
#include "conf/capacity/settings.h"
#include "conf/scenario.h"

namespace yardage {

// What one queue is entitled to under one label. Floats hold exactly Hadoop's values.
struct Share {
  bool known = false;       // Hadoop keeps fractions for it.
  bool configured = false;  // The queue has keys for the label, without which its resources stay zero.
  bool granted = false;     // Its managed parent has given it the template's capacity.
  float capacity = 0;       // These three are fractions of its parent's.
  float weighted = 0;
  float ceiling = 0;
  std::optional<float> weight;
  float absolute_capacity = 0;
  float absolute_maximum = 0;
  float master_share = 0;
  Resources least;  // As configured in absolute resources.
  Resources most;
  Resources guarantee;  // Hadoop's effective minimum and maximum resources.
  Resources maximum;
};

// A queue as it is now. Its children are the live ones, in Hadoop's order.
struct QueueEntry : QueueSettings {
  QueueId id = 0;
  bool live = true;
  std::vector<Share> shares;  // By PartitionId, and then for the labels that no node has.
  std::int32_t max_applications = kNoAppLimit;
  std::int32_t max_applications_per_user = kNoAppLimit;

  std::vector<Share> leaf_template;  // Of a managed parent, with the sum of what it has granted.
  std::vector<float> granted;

  TimeMs last_submission_ms = kNoTime;
  bool marked_for_deletion = false;
};

// Which Capacity queues exist, what each is entitled to, and where a job lands.
class Catalog {
 public:
  // Hears of each change as it is made, and knows what the queues hold.
  class Owner {
   public:
    virtual ~Owner() = default;
    virtual void created(const QueueEntry& queue) = 0;
    virtual void deleted(const QueueEntry& queue) = 0;
    // The shares of the whole subtree are new, and Hadoop works out its limits and activates applications.
    virtual void updated(const QueueEntry& queue) = 0;
    // A managed leaf's shares are new, and Hadoop does no more.
    virtual void entitled(const QueueEntry& leaf) = 0;

    virtual bool has_applications(const QueueEntry& leaf) const = 0;
    // The first submission among its applications that no parallel limit holds, or kNever.
    virtual TimeMs oldest_submission_ms(const QueueEntry& leaf) const = 0;
  };

  // The scenario must outlive it.
  explicit Catalog(const Scenario& scenario);
  // Comes before any job is placed.
  void set_owner(Owner& owner) { owner_ = &owner; }

  const CapacitySettings& settings() const { return settings_; }
  // Deleted queues count too: one keeps its id and its address, and gets them back if it is made again.
  QueueId count() const { return static_cast<QueueId>(queues_.size()); }
  const QueueEntry& operator[](QueueId id) const { return queues_[id]; }

  // By full path, or by last name where only one queue has it.
  const QueueEntry* find(std::string_view name) const;
  OrRefusal<const QueueEntry*> look_up(std::string_view name) const;

  // Applies the mapping rules, and creates the leaf if it is missing and may be created.
  OrRefusal<QueueId> place(const Applicant& applicant, TimeMs now_ms);
  // For a leaf that may have been deleted since a job was placed in it.
  OrRefusal<QueueId> revive(QueueId leaf, TimeMs now_ms);
  void note_submission(QueueId leaf, TimeMs now_ms) { queues_[leaf].last_submission_ms = now_ms; }
  // An application has come, gone or passed a parallel limit.
  void note_change(QueueId leaf) { to_manage_ |= queues_[leaf].origin == Creation::kManaged; }

  // Gives a plan one more queue for reservations, with no capacity.
  QueueId add_reservation_queue(QueueId plan);
  // Shares a plan among its children, in their order.
  void divide_plan(QueueId plan, std::span<const float> fractions);

  // When one of the two monitors of created queues may next have work, after `now_ms`; or kNever.
  TimeMs next_tick_ms(TimeMs now_ms) const;
  void manage_leaves();
  void delete_idle_queues(TimeMs now_ms);

 private:
  QueueEntry& add(const QueueSettings& settings);
  void list(QueueEntry& queue);
  std::vector<Share> shares_for(const Claims& claims) const;

  // In catalog_shares.cpp.
  void update(QueueEntry& queue);
  void weigh_children(QueueEntry& parent);
  void set_resources(QueueEntry& queue, std::size_t label, const Resources& claimed_with_siblings) const;
  void set_application_limits(QueueEntry& leaf) const;
  static void set_absolute(Share& share, const Share* parent);

  // In catalog_creation.cpp.
  OrRefusal<QueueId> create(std::string_view path, TimeMs now_ms);
  OrRefusal<QueueSettings> read_child(const QueueEntry& parent, std::string_view name, bool leaf, Creation origin);
  OrRefusal<QueueId> create_flexible(QueueEntry& parent, std::string_view name, bool leaf, TimeMs now_ms);
  OrRefusal<QueueId> create_managed(QueueEntry& parent, std::string_view name);
  void update_template(QueueEntry& parent) const;
  void entitle(QueueEntry& leaf, std::size_t label, bool granted);
  bool manage(QueueEntry& parent, std::size_t label);
  void remove(QueueEntry& queue);

  const Scenario& scenario_;
  const CapacitySettings& settings_;
  Owner* owner_ = nullptr;
  Arithmetic arithmetic_;
  std::vector<Partition> partitions_;
  std::deque<QueueEntry> queues_;
  std::map<std::string, QueueId, std::less<>> by_path_;  // Of live queues, as is the next.
  std::map<std::string, std::set<QueueId>, std::less<>> by_name_;
  std::map<std::tuple<QueueId, std::string, bool>, QueueId> deleted_;  // By parent, name and whether it was a leaf.
  std::optional<Properties> with_templates_;
  std::int64_t flexible_queues_ = 0;
  bool to_manage_ = true;
};

// Throws InputError where Hadoop would refuse to start, and warns of shares that look wrong.
void check_catalog(const Scenario& scenario, Notes& notes);

}  // namespace yardage
