# Writes a history with the real PaperTrail. Arguments: json or yaml, diff or none for object_changes, then before or after the case's moment.
require "active_record"
require "active_support/all"
require "active_support/testing/time_helpers"
require "paper_trail"
require "paper_trail/frameworks/active_record"
include ActiveSupport::Testing::TimeHelpers

ActiveSupport::Deprecation.silenced = true
format, changes, part = ARGV
Time.zone = "Europe/Amsterdam"
ActiveRecord::Base.time_zone_aware_attributes = true
ActiveRecord::Base.use_yaml_unsafe_load = true if ActiveRecord::Base.respond_to?(:use_yaml_unsafe_load=)
ActiveRecord::Base.establish_connection(ENV.fetch("DATABASE_URL"))

if part == "before"
  ActiveRecord::Migration.verbose = false
  ActiveRecord::Schema.define do
    enable_extension "hstore"
    create_table :versions do |t|
      t.string :item_type, :event, :whodunnit
      t.bigint :item_id
      t.column :object, format == "json" ? :jsonb : :text
      t.column :object_changes, format == "json" ? :jsonb : :text if changes == "diff"
      t.datetime :created_at
    end
    create_table :orders do |t|
      t.string :code, :note
      t.decimal :total, precision: 10, scale: 2
      t.float :weight
      t.boolean :gift
      t.date :due_on
      t.time :opens_at
      t.interval :lasts
      t.inet :ip
      t.binary :seal
      t.daterange :stay
      t.string :tags, array: true
      t.integer :sizes, array: true
      t.hstore :labels
      t.jsonb :extra
      t.timestamps
    end
    create_table(:parcels) { |t| t.integer :status; t.string :note; t.timestamps }
    create_table(:payments) { |t| t.integer :status; t.string :note; t.timestamps }
    create_table(:refunds) { |t| t.string :status, :note; t.timestamps }
    create_table(:profiles) { |t| t.text :options; t.timestamps }
    create_table(:settings) { |t| t.text :options, :list, :as_json, :note; t.timestamps }
  end
end

class Order < ActiveRecord::Base
  has_paper_trail
end

class Parcel < ActiveRecord::Base
  has_paper_trail
  enum status: {packed: 0, sent: 5, lost: 9}
end

class Payment < ActiveRecord::Base
  has_paper_trail
  enum status: {pending: 0, paid: 1}
end

class Refund < ActiveRecord::Base
  has_paper_trail
end

class Profile < ActiveRecord::Base
  has_paper_trail
  serialize :options
end

class Setting < ActiveRecord::Base
  has_paper_trail
  serialize :options
  serialize :list, Array
  serialize :as_json, JSON
end

if part == "before"
  travel_to Time.utc(2024, 2, 1, 9)
  ["1e3", "007", "true", ":k", "12:30", "{\"a\": 1}", "", "~", "1_000", "2024-01-01", "über\n  two"].each do |code|
    Order.create!(code: code, note: code, total: 47.5, weight: 1e-7, gift: false, due_on: "2024-02-03", opens_at: "00:30:15",
                  lasts: 90.minutes, ip: "10.1.0.7", seal: format == "json" ? nil : "\xFF\x00a".b, stay: Date.new(2024, 1, 1)...Date.new(2024, 1, 5),
                  tags: [code, "a,b", nil], sizes: [1, 2], labels: {code => "1e3", "q\"" => nil},
                  extra: {":k" => code, "n" => [1, 2.5, nil, true]})
  end
  ["word", "12", 12, true, [], "[1]"].each { |extra| Order.create!(extra: extra) }
  %w[packed packed sent sent].each { |status| Parcel.create!(status: status) }
  travel_to Time.utc(2024, 2, 1, 10)
  Parcel.find(2).update!(note: "fragile")
  Parcel.find(4).update!(note: "heavy")
  Payment.create!(status: "pending")
  Refund.create!(status: "open")
  Setting.create!(options: {"mail" => true, size: 3, "code" => "007", "deep" => {"a" => [1, nil]}}, list: ["a", 1], as_json: {"a" => "x"})
  Profile.create!(options: {size: 3})
  Setting.create!(options: {"mail" => false}, list: ["b"], as_json: [1])
else
  travel_to Time.utc(2024, 3, 2, 9)
  Order.find_each do |order|
    order.update!(code: "x", total: 0, weight: 1, gift: true, due_on: nil, opens_at: "17:00", lasts: 1.day, ip: "::1", seal: "b", stay: nil,
                  tags: [], sizes: nil, labels: {}, extra: {"b" => 2})
  end
  Parcel.find(1).update!(status: "sent")
  Parcel.find(3).update!(status: "lost")
  Payment.find(1).update!(status: "paid", note: "by card")
  Refund.find(1).paper_trail.update_columns(status: "refunded")
  Setting.find(1).update!(options: {"mail" => false, size: 4, "code" => "x", "deep" => {"a" => []}}, list: ["c"], as_json: {"c" => 3})
  Profile.find(1).update!(options: {"mail" => true})
  Setting.find(2).update!(note: "only this")
  travel_to Time.utc(2024, 3, 3, 9)
  Order.find(2).destroy!
  Order.create!(code: "new")
end
