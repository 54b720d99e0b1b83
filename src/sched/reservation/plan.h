#pragma once

#include <map>
#include <string>

#include "conf/applicant.h"
#include "conf/capacity/arithmetic.h"
#include "conf/plan_settings.h"
#include "model/reservation.h"

namespace yardage {

inline TimeMs round_up_to(TimeMs time_ms, TimeMs step_ms) { return (time_ms + step_ms - 1) / step_ms * step_ms; }

// What one reservable queue has promised over time, and to whom. Its times are on the trace's clock.
class Plan {
 public:
  // `dominant` says whether amounts compare by their dominant share or by memory. The settings must outlive it.
  Plan(const ReservationSettings& system, const PlanSettings& settings, const Load& capacity, bool dominant);

  const ReservationSettings& system() const { return system_; }
  const PlanSettings& settings() const { return settings_; }
  const Load& capacity() const { return capacity_; }

  // Hadoop's arithmetic, at its precision.
  bool less(const Load& left, const Load& right) const {
    return arithmetic_.less(Resources::from(left), Resources::from(right));
  }
  float divide(const Load& part, const Load& whole) const {
    return arithmetic_.divide(Resources::from(part), Resources::from(whole));
  }
  float ratio(const Load& part) const;

  // By everyone, within a span.
  Skyline load(TimeMs start_ms, TimeMs end_ms) const { return within(everyone_, start_ms, end_ms); }
  // What the request's user may still reserve between its arrival and its deadline, in every one of its periods.
  Skyline room_for(const Reservation& request) const;
  // Hadoop checks a recurring reservation only where memory is tightest, so vcores can be overbooked. It then refuses
  // whatever could fall on such a moment.
  bool is_overbooked_for(const Reservation& request) const;

  // Takes the allocation, unless the sharing policy refuses it.
  OrRefusal<void> commit(const Reservation& request, const Skyline& allocation);

 private:
  struct Account {
    Skyline once;
    Skyline recurring;  // Over one longest period, from zero.
  };

  Skyline within(const Account& account, TimeMs start_ms, TimeMs end_ms) const;
  const Account& account_of(const std::string& user) const;
  void enter(Account& account, const Skyline& allocation, TimeMs period_ms) const;
  bool passes_average(const Reservation& request, const Skyline& allocation) const;

  const ReservationSettings& system_;
  const PlanSettings& settings_;
  Load capacity_;
  Arithmetic arithmetic_;
  Account everyone_;
  std::map<std::string, Account> users_;
};

}  // namespace yardage
